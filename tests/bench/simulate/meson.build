foreach name : ['admission', 'laws', 'model', 'scenarios', 'simulate']
  test('simulate-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: bench_test_support,
      dependencies: [bench_dep, cmocka_dep],
    ),
    depends: poolbench,
    env: bench_test_env,
    suite: 'simulate',
    timeout: 300,
  )
endforeach
