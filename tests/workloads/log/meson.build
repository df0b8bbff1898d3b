test('log', executable('test_log', 'test_log.c', dependencies: [workloads_dep, cmocka_dep]),
  suite: 'workloads',
)
