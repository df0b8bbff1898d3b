test('log', executable('test_log', 'test_log.c', dependencies: [log_dep, cmocka_dep]),
  suite: 'workloads',
)
