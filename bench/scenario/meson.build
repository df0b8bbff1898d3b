bench_sources += files(
  'classes.c',
  'resolve.c',
  'scenario.c',
)
