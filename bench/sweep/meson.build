bench_sources += files(
  'announce.c',
  'catalog.c',
  'defaults.c',
  'describe.c',
  'plan.c',
  'point.c',
  'progress.c',
  'runner.c',
  'slurm.c',
  'target.c',
)
