libtpe_test_support = declare_dependency(
  link_with: static_library('libtpe_test_support',
    'support/fixture.c',
    'support/probe.c',
    'support/subjects.c',
    'support/suite.c',
    'support/thread_count.c',
    dependencies: [cmocka_dep, tpe_static_dep.partial_dependency(includes: true)],
    include_directories: root_inc,
  ),
  dependencies: [cmocka_dep, own_queues_dep],
  include_directories: root_inc,
)

contract_topics = [
  'admission',
  'batches',
  'escapes',
  'expiry',
  'failures',
  'futures',
  'helping',
  'invoking',
  'periodic',
  'process',
  'queues',
  'races',
  'recording',
  'rejection',
  'scheduling',
  'settings',
  'shutdown',
  'sizing',
  'stealing',
  'waiting',
  'workers',
]
contract_sources = ['contract/main.c']
foreach topic : contract_topics
  contract_sources += 'contract' / topic + '.c'
endforeach
contract = executable('test_contract', contract_sources,
  dependencies: [libtpe_test_support, tpe_dep],
)
foreach topic : contract_topics
  test('libtpe-' + topic, contract, args: topic + '/*', suite: 'libtpe', timeout: 600)
endforeach

ration_args = []
foreach name : ['malloc', 'calloc', 'aligned_alloc', 'realloc', 'free', 'mmap', 'mmap64', 'munmap',
                'pthread_create', 'pthread_join', 'clock_gettime']
  ration_args += '-Wl,--wrap=' + name
endforeach
test('libtpe-resources',
  executable('test_resources', 'resources.c', 'support/ration.c',
    dependencies: [libtpe_test_support, tpe_static_dep],
    link_args: ration_args,
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-preemption',
  executable('test_preemption', 'preemption.c',
    dependencies: [libtpe_test_support, tpe_static_dep],
    link_args: ['-Wl,--wrap=pthread_mutex_lock,--wrap=pthread_mutex_trylock',
                '-Wl,--wrap=tpe_send_interrupt,--wrap=tpe_current_thread',
                '-Wl,--wrap=tpe_signal_await'],
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-spinning',
  executable('test_spinning', 'spinning.c',
    dependencies: [libtpe_test_support, tpe_static_dep],
    link_args: '-Wl,--wrap=clock_gettime,--wrap=sched_yield,--wrap=pthread_mutex_lock',
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-destructors',
  executable('test_destructors', 'destructors.c',
    dependencies: [libtpe_test_support, tpe_static_dep],
    link_args: '-Wl,--wrap=clock_gettime',
  ),
  suite: 'libtpe',
  timeout: 600,
)

test('libtpe-quota',
  executable('test_quota', 'quota.c',
    dependencies: [cmocka_dep, tpe_static_dep],
    include_directories: root_inc,
  ),
  suite: 'libtpe',
  timeout: 600,
)

programs = {}
foreach name : ['stress', 'teardown']
  program = executable('test_' + name, name + '.c', dependencies: [libtpe_test_support, tpe_dep])
  test('libtpe-' + name, program, suite: 'libtpe', timeout: 600)
  programs += {name: program}
endforeach

# The full count on the named variants, and a tenth under a sanitizer.
foreach variant : ['faithful', 'fast', 'stealing']
  test('libtpe-teardown-' + variant, programs['teardown'],
    args: [get_option('b_sanitize') == 'none' ? '20000' : '2000', '*/array/' + variant],
    suite: 'libtpe',
    timeout: 600,
  )
endforeach

example_programs = []
foreach name : ['bounded', 'futures', 'server', 'timers']
  example_programs += executable('example-' + name, '../../examples' / name + '.c',
    dependencies: tpe_dep,
  )
endforeach
# The test starts the examples itself, and so without a cross build's emulator.
if not meson.is_cross_build()
  test('libtpe-examples',
    executable('test_examples', 'examples.c',
      c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      dependencies: [libtpe_test_support, tpe_dep],
    ),
    depends: example_programs,
    suite: 'libtpe',
    timeout: 600,
    workdir: meson.current_build_dir(),
  )
endif

# The scripts in tests/install build these in their own ways. Here they are for the linter.
static_library('install_programs',
  '../install/portability/layout.c',
  '../install/portability/load.c',
  '../install/portability/waits.c',
  dependencies: tpe_dep,
  build_by_default: false,
)

subdir('queues')
