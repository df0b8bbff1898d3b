bench_sources += files(
  'script.c',
  'stage.c',
  'transcript.c',
)
