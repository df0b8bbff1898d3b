foreach name : ['limits', 'placement', 'plan']
  test('machine-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [machine_dep, cmocka_dep]),
    suite: 'workloads',
  )
endforeach
