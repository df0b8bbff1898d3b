foreach name : ['access', 'jmeter', 'log', 'memory', 'prometheus', 'source', 'tables']
  test('log-' + name,
    executable('test_' + name, 'test_' + name + '.c', 'reading.c',
      link_with: scratch_lib,
      dependencies: [workloads_dep, cmocka_dep],
    ),
    suite: 'workloads',
    timeout: 120,
  )
endforeach

test('log-verdicts',
  executable('test_verdicts', 'test_verdicts.c', 'known_queue.c',
    link_with: scratch_lib,
    dependencies: [workloads_dep, cmocka_dep],
  ),
  suite: 'workloads',
  timeout: 300,
)
