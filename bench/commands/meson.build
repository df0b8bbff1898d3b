bench_sources += files(
  'command.c',
  'explain.c',
  'flags.c',
  'list.c',
  'machine.c',
  'output.c',
  'run.c',
  'sweep.c',
  'table.c',
)
