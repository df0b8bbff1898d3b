# ThreadSanitizer cannot follow coroutines, and on their one thread it would have nothing to find.
one_thread_args = cc.get_supported_arguments('-fno-sanitize=thread')

# The queues' own sources, compiled again so that they can be paused at every step.
stepped_queues = static_library('stepped_queues',
  '../../../executor/queues/array.c',
  '../../../executor/queues/deque.c',
  '../../../executor/queues/heap.c',
  '../../../executor/queues/linked.c',
  '../../../executor/queues/synchronous.c',
  '../../../variants/queues/counter.c',
  '../../../variants/queues/handoff_queue.c',
  '../../../variants/queues/segments.c',
  '../../../variants/queues/sharded_queue.c',
  '../../../variants/queues/slot_queue.c',
  '../../../variants/queues/stealing/loans.c',
  '../../../variants/queues/stealing/queue.c',
  '../../../variants/queues/stealing/visits.c',
  '../../../variants/queues/timer_queue.c',
  c_args: ['-include', meson.current_source_dir() / 'stepped.h', '-DLINKED_SEGMENT_SLOTS=2',
           one_thread_args],
  include_directories: [root_inc, tpe_inc],
)

test('libtpe-histories',
  executable('test_histories', 'histories.c', 'history.c', 'scheduler.c', 'trial.c',
    c_args: one_thread_args,
    dependencies: [cmocka_dep, tpe_static_dep],
    include_directories: root_inc,
    link_whole: stepped_queues,
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-spike',
  executable('test_spike', 'spike.c',
    dependencies: [libtpe_test_support, tpe_static_dep],
    link_args: '-Wl,--wrap=mmap64',
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-timers',
  executable('test_timers', 'timers.c',
    dependencies: [cmocka_dep, tpe_static_dep],
    include_directories: root_inc,
    link_args: '-Wl,--wrap=clock_gettime',
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-thieves',
  executable('test_thieves', 'thieves.c',
    dependencies: [cmocka_dep, tpe_static_dep],
    include_directories: root_inc,
    link_args: '-Wl,--wrap=sched_getcpu,--wrap=tpe_enable_process_barrier,--wrap=tpe_process_barrier',
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-owners',
  executable('test_owners', 'owners.c',
    dependencies: [libtpe_test_support, tpe_static_dep],
    link_args: '-Wl,--wrap=tpe_process_barrier,--wrap=sched_yield,--wrap=tpe_nap,--wrap=tpe_spin_for',
  ),
  suite: 'libtpe',
  timeout: 600,
)

# The stress test again, with counters that change hands all the time.
eager_owners = static_library('eager_owners',
  '../../../variants/queues/counter.c',
  '../../../variants/queues/slot_queue.c',
  c_args: ['-include', meson.current_source_dir() / 'eager_owners.h'],
  include_directories: [root_inc, tpe_inc],
)
eager_stress = executable('test_stress_owners', '../stress.c',
  dependencies: [libtpe_test_support, tpe_static_dep],
  link_whole: eager_owners,
)
foreach variant : ['fast', 'stealing', 'auto', 'fast+threads-first']
  test('libtpe-stress-owners-' + variant, eager_stress,
    args: ['2000000', '1', '*/[al]*/' + variant],
    suite: 'libtpe',
    timeout: 600,
  )
endforeach
