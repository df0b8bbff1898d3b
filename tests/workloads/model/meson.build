test('generator',
  executable('test_generator', 'test_generator.c', dependencies: [workloads_dep, cmocka_dep]),
  suite: 'workloads',
  timeout: 120,
)
