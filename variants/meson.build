variant_sources = files(
  'auto/belief.c',
  'auto/controller.c',
  'auto/knee.c',
  'auto/measure.c',
  'auto/meter.c',
  'fast.c',
  'growth.c',
  'locked_counts.c',
  'queues/counter.c',
  'queues/handoff_queue.c',
  'queues/segments.c',
  'queues/sharded_queue.c',
  'queues/slot_queue.c',
  'queues/stealing/loans.c',
  'queues/stealing/queue.c',
  'queues/stealing/visits.c',
  'queues/timer_queue.c',
  'quota.c',
  'waiting.c',
)

# libtpe is the executor and its variants. Only what tpe.h declares is exported.
libtpe = both_libraries('tpe', executor_sources, variant_sources,
  include_directories: [root_inc, tpe_inc],
  dependencies: threads_dep,
  gnu_symbol_visibility: 'hidden',
  c_args: cc.get_supported_arguments('-fno-semantic-interposition', '-fno-plt'),
  version: '1.0.0', # of the binary interface: the first number is the soname's
  install: true,
)

tpe_dep = declare_dependency(link_with: libtpe.get_shared_lib(), include_directories: tpe_inc,
                             dependencies: threads_dep)
tpe_static_dep = declare_dependency(link_with: libtpe.get_static_lib(),
                                    include_directories: tpe_inc, dependencies: threads_dep)
meson.override_dependency('tpe', get_option('default_library') == 'static' ? tpe_static_dep : tpe_dep)

import('pkgconfig').generate(libtpe, description: 'Java\'s ThreadPoolExecutor in C')
