# Everything but main() is one static library, which the tests and fuzzers link too.
bench_sources = files(
  'error.c',
  'machine_json.c',
  'trial/arenas.c',
  'suggest.c',
)
bench_deps = [workloads_dep, glib_dep, gsl_dep, jansson_dep, math_dep, threads_dep]
bench_args = ['-DPOOLBENCH_VERSION="@0@"'.format(meson.project_version())]

# Each folder adds to bench_sources, bench_deps and bench_args.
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

poolbench = executable('poolbench', 'main.c', dependencies: bench_dep, install: true)
