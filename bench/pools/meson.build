bench_sources += files(
  'libtpe.c',
  'pool.c',
  'recorder.c',
  'simulator.c',
  'table.c',
  'thread_per_task.c',
  'translate.c',
)
