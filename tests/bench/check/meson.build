foreach name : ['check', 'verdict']
  test('check-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: bench_test_support,
      dependencies: [bench_dep, cmocka_dep],
    ),
    depends: [poolbench, peer_files],
    env: bench_test_env,
    suite: 'check',
    timeout: 300,
  )
endforeach
