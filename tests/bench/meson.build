misbehave = shared_module('misbehave', 'misbehave.c', dependencies: plugin_dep)
bench_test_support = static_library('bench_test_support', 'support.c',
  '../workloads/log/known_queue.c',
  link_with: scratch_lib,
  dependencies: [bench_dep, cmocka_dep],
)
bench_test_env = {
  'POOLBENCH': poolbench.full_path(),
  'EXAMPLES': meson.project_source_root() / 'examples',
  'PLUGIN': misbehave.full_path(),
  'TRANSCRIPTS': meson.current_source_dir() / 'transcripts',
}

foreach name : [
  'config',
  'explain',
  'inspect',
  'low_memory',
  'micro',
  'peers',
  'plan',
  'run',
  'scripts',
  'simulated_sweep',
  'slurm',
  'sweep',
  'values',
]
  test('bench-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: bench_test_support,
      dependencies: [bench_dep, cmocka_dep],
    ),
    depends: [poolbench, misbehave, peer_files, micro_program, micro_java, sweep_scripts],
    env: bench_test_env,
    suite: 'bench',
    # explain waits for a turn on a CPU at each of its many steps, and finds a hang itself.
    timeout: name == 'explain' ? 900 : 300,
  )
endforeach

subdir('check')
subdir('simulate')
subdir('tune')
