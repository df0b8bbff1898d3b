# Everything but main() is one static library, which the tests and fuzzers link too.
bench_sources = []
bench_deps = [tpe_dep, own_queues_dep, workloads_dep, results_dep, plots_dep, dependency('yaml-0.1')]
data_folder = get_option('datadir') / 'poolbench'
program_folder = get_option('libexecdir') / 'poolbench'
bench_args = [
  '-DPOOLBENCH_VERSION="@0@"'.format(meson.project_version()),
  '-DPOOLBENCH_OPTIMIZATION="@0@"'.format(get_option('optimization')),
  '-DPOOLBENCH_SANITIZER="@0@"'.format(get_option('b_sanitize')),
  '-DPOOLBENCH_DATA_FOLDER="@0@"'.format(data_folder),
  '-DPOOLBENCH_PROGRAM_FOLDER="@0@"'.format(program_folder),
]

# Each folder adds to bench_sources, bench_deps and bench_args, and uses only those before it.
subdir('support')
subdir('settings')
subdir('config')
subdir('scenario')
subdir('model')
subdir('verdict')
subdir('pools')
subdir('peers')
subdir('trial')
subdir('sweep')
subdir('sweeps')
subdir('check')
subdir('tune')
subdir('explain')
subdir('inspect')
subdir('micro')
subdir('commands')

bench_lib = static_library('bench', bench_sources,
  c_args: bench_args,
  dependencies: bench_deps,
  include_directories: root_inc,
)
bench_dep = declare_dependency(
  link_with: bench_lib,
  compile_args: bench_args,
  dependencies: bench_deps,
  include_directories: root_inc,
)

poolbench = executable('poolbench', 'commands/main.c',
  dependencies: bench_dep,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)

# The program and all that it starts or loads, without the tests.
alias_target('poolbench', poolbench, micro_program, micro_java, peer_files, sweep_scripts)
