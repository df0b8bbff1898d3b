subdir('machine')
subdir('log')

workloads_sources = files(
  'model/distribution.c',
  'model/generator.c',
  'model/presets.c',
  'model/spec.c',
  'model/timeline.c',
  'tasks/clock.c',
  'tasks/cpu_work.c',
)
workloads_deps = [glib_dep, gsl_dep, math_dep, threads_dep, dependency('dl'), machine_dep, log_dep]

workloads_lib = static_library('workloads', workloads_sources,
  dependencies: workloads_deps,
  include_directories: root_inc,
)
workloads_dep = declare_dependency(
  link_with: workloads_lib,
  dependencies: workloads_deps,
  include_directories: root_inc,
)
