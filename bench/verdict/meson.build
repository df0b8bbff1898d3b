bench_sources += files('bottleneck.c', 'verdict.c')
