results_deps = [glib_dep, gsl_dep, jansson_dep, math_dep]

results_lib = static_library('results',
  'error.c',
  'histogram.c',
  include_directories: root_inc,
  dependencies: results_deps,
)

results_dep = declare_dependency(link_with: results_lib, include_directories: root_inc,
                                 dependencies: results_deps)
