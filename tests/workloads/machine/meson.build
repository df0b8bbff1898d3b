foreach name : ['limits', 'placement', 'plan']
  test('machine-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: scratch_lib,
      dependencies: [workloads_dep, cmocka_dep],
    ),
    suite: 'workloads',
    timeout: 120,
  )
endforeach
