bench_sources += files(
  'announce.c',
  'catalog.c',
  'defaults.c',
  'describe.c',
  'plan.c',
  'point.c',
  'runner.c',
  'server.c',
  'slurm.c',
)
