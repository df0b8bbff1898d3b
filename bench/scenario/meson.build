bench_sources += files(
  'calls.c',
  'classes.c',
  'resolve.c',
  'scenario.c',
)
