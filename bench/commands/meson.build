bench_sources += files(
  'command.c',
  'explain.c',
  'flags.c',
  'list.c',
  'machine.c',
  'output.c',
  'run.c',
  'simulate.c',
  'sweep.c',
  'table.c',
)
