bench_sources += files(
  'scenario.c',
)
