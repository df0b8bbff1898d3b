bench_sources += files('json.c', 'page.c', 'profile.c', 'text.c')
