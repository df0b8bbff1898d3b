benchmark_dep = dependency('benchmark')
# Some releases call themselves v1.8.4.
benchmark_version = benchmark_dep.version().strip('v')

micro_program = executable('poolbench-micro',
  'allocations.c',
  'cases/backlogs.c',
  'cases/counts.c',
  'cases/execute.c',
  'cases/futures.c',
  'cases/pools.c',
  'cases/queues.c',
  'cases/threads.c',
  'cases/timers.c',
  'cases/workers.c',
  'main.c',
  'pinning.c',
  'shim.cpp',
  # From 1.9, a time is the sum of what a benchmark's threads measured, and no longer the mean.
  cpp_args: '-DBENCHMARK_SUMS_THREAD_TIMES=@0@'.format(benchmark_version.version_compare('>=1.9')),
  dependencies: [benchmark_dep, workloads_dep, tpe_static_dep],
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=mmap64',
  install: true,
  install_dir: program_folder / 'micro',
)

# Java runs this from its source, so a build needs no JDK.
micro_java = import('fs').copyfile('JdkMicro.java', install: true,
                                   install_dir: data_folder / 'micro')

bench_sources += files('launch.c', 'versus_jdk.c')
# Google Benchmark 1.8 began to want a unit.
bench_args += '-DMICRO_MIN_TIME="@0@"'.format(
  benchmark_version.version_compare('>=1.8') ? '0.1s' : '0.1')
