results_deps = [glib_dep, gsl_dep, jansson_dep, math_dep]

results_lib = static_library('results',
  'dataset.c',
  'error.c',
  'folder.c',
  'formats/columns.c',
  'formats/file.c',
  'formats/json.c',
  'formats/quantity.c',
  'google_benchmark_export.c',
  'histogram.c',
  'manifest.c',
  'manifest_json.c',
  'metric.c',
  'record.c',
  'statistics.c',
  'summary/files.c',
  'summary/json.c',
  'summary/text.c',
  'summary/warnings.c',
  include_directories: root_inc,
  dependencies: results_deps,
)

results_dep = declare_dependency(link_with: results_lib, include_directories: root_inc,
                                 dependencies: results_deps)
