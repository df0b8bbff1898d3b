bench_sources += files(
  'allocator.c',
  'arenas.c',
  'forecast.c',
  'handover.c',
  'lab.c',
  'measure.c',
  'process_status.c',
  'recorder.c',
  'supervisor.c',
  'trial.c',
  'workload.c',
)
