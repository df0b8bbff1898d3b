subdir('machine')
subdir('log')

workloads_sources = files(
  'driver/books.c',
  'driver/driver.c',
  'driver/gate.c',
  'driver/lanes.c',
  'driver/pacer.c',
  'driver/run.c',
  'driver/shapes/burst.c',
  'driver/shapes/feed.c',
  'driver/shapes/flood.c',
  'driver/shapes/timed.c',
  'driver/shapes/tree.c',
  'driver/submitters.c',
  'driver/tickets.c',
  'driver/watch.c',
  'model/distribution.c',
  'model/generator.c',
  'model/presets.c',
  'model/spec.c',
  'model/timeline.c',
  'tasks/body.c',
  'tasks/clock.c',
  'tasks/cpu_work.c',
  'tasks/downstream.c',
  'tasks/plugin.c',
  'tasks/working_set.c',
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

plugin_dep = declare_dependency(include_directories: include_directories('include'))
install_headers('include/poolbench_plugin.h')
