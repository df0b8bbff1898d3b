bench_sources += files(
  'libtpe.c',
  'libtpe_shapes.c',
  'pool.c',
  'queues.c',
  'recorder.c',
  'simulator.c',
  'table.c',
  'thread_per_task.c',
)
