bench_sources += files('json.c', 'profile.c', 'text.c')
