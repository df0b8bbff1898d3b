bench_sources += files(
  'calibrate.c',
  'model/backlog.c',
  'model/cpus.c',
  'model/load.c',
  'model/model.c',
  'model/pool.c',
  'model/task.c',
  'profile.c',
  'simulator.c',
  'translate.c',
)
