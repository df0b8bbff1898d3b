# libcsv has no pkg-config file.
log_deps = [cc.find_library('csv', has_headers: 'csv.h'), glib_dep]
log_lib = static_library('log',
  'date.c',
  'error.c',
  'header.c',
  'log.c',
  'number.c',
  'rows.c',
  'table.c',
  dependencies: log_deps,
  include_directories: root_inc,
)
log_dep = declare_dependency(
  link_with: log_lib,
  dependencies: log_deps,
  include_directories: root_inc,
)
