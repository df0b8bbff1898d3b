bench_sources += files(
  'allocator.c',
  'arenas.c',
  'calibrate.c',
  'forecast.c',
  'handover.c',
  'harness.c',
  'lengths.c',
  'measure.c',
  'process_status.c',
  'profile.c',
  'supervisor.c',
  'trial.c',
)
