foreach name, helpers : {
  'admission': [],
  'any_scenario': ['stage.c'],
  'deadlock': ['stage.c'],
  'laws': [],
  'model': [],
  'recovery': ['stage.c'],
  'scenario_laws': ['stage.c'],
  'simulate': [],
}
  test('simulate-' + name.replace('_', '-'),
    executable('test_' + name, 'test_' + name + '.c', helpers,
      link_with: bench_test_support,
      dependencies: [bench_dep, cmocka_dep],
    ),
    depends: poolbench,
    env: bench_test_env,
    suite: 'simulate',
    timeout: 300,
  )
endforeach
