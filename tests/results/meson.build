samples_dep = declare_dependency(
  link_with: static_library('result_samples', 'samples.c',
    link_with: scratch_lib,
    dependencies: [results_dep, cmocka_dep],
  ),
  dependencies: [results_dep, cmocka_dep],
)

foreach name : ['benchmarks', 'folder', 'formats', 'states', 'statistics']
  test('results-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DSAMPLES="@0@"'.format(meson.current_source_dir()),
      dependencies: samples_dep,
    ),
    # GLib's own allocator hands memory between threads in a way that TSan cannot follow.
    env: {'G_SLICE': 'always-malloc'},
    suite: 'results',
    timeout: 300,
  )
endforeach
