bench_sources += files(
  'libtpe.c',
  'pool.c',
  'table.c',
  'thread_per_task.c',
)
