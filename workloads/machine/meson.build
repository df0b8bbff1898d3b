machine_deps = [dependency('hwloc', version: '>=2.8'), glib_dep, math_dep, threads_dep]
machine_lib = static_library('machine',
  'cgroup.c',
  'distance.c',
  'kernel_file.c',
  'machine.c',
  'noise.c',
  'placement.c',
  'plan.c',
  'topology.c',
  dependencies: machine_deps,
  include_directories: root_inc,
)
machine_dep = declare_dependency(
  link_with: machine_lib,
  dependencies: machine_deps,
  include_directories: root_inc,
)
