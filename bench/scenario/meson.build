bench_sources += files(
  'resolve.c',
  'scenario.c',
)
