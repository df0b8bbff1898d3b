bench_sources += files('answer.c', 'json.c', 'page.c', 'probe.c', 'service.c', 'words.c')
