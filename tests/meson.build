subdir('libtpe')

test('layers', find_program('layers.sh'), timeout: 300)

if get_option('harness')
  scratch_lib = static_library('scratch', 'scratch.c',
    dependencies: [glib_dep, cmocka_dep],
    include_directories: root_inc,
  )
  subdir('workloads')
  subdir('results')
  subdir('plots')
  subdir('bench')
  subdir('auto')
  subdir('numa')
  subdir('fuzz')
  subdir('manual')
endif
