bench_sources += files(
  'command.c',
  'table.c',
)
