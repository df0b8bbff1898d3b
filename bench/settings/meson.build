bench_sources += files(
  'amount.c',
  'list.c',
  'presets.c',
  'request.c',
  'script.c',
  'slo.c',
  'table.c',
  'value.c',
)
