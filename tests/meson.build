subdir('libtpe')

if get_option('harness')
  subdir('workloads')
  subdir('results')
  subdir('plots')
  subdir('bench')
  subdir('numa')
  subdir('fuzz')
endif
