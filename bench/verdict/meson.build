bench_sources += files('bottleneck.c', 'log_limits.c', 'verdict.c')
