bench_sources += files(
  'error.c',
  'installed.c',
  'intern.c',
  'machine_json.c',
  'progress.c',
  'provenance.c',
  'script_file.c',
  'suggest.c',
)
