bench_sources += files(
  'announce.c',
  'catalog.c',
  'defaults.c',
  'describe.c',
  'plan.c',
  'point.c',
  'runner.c',
  'schedule.c',
  'server.c',
  'slurm.c',
  'targets.c',
)
