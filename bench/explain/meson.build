bench_sources += files(
  'script.c',
  'stepper.c',
  'transcript.c',
)
