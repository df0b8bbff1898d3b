bench_sources += files(
  'command.c',
  'machine.c',
  'table.c',
)
