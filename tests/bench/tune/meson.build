slow_in_company = shared_module('slow_in_company', 'slow_in_company.c', dependencies: plugin_dep)

foreach name, sources : {'advice': ['reference_pool.c'], 'budget': [], 'scenarios': [], 'search': [], 'tune': []}
  test('tune-' + name,
    executable('test_' + name, 'test_' + name + '.c', sources,
      link_with: bench_test_support,
      dependencies: [bench_dep, cmocka_dep],
    ),
    depends: [poolbench, slow_in_company],
    env: bench_test_env + {'SLOW_IN_COMPANY': slow_in_company.full_path()},
    suite: 'tune',
    timeout: 300,
  )
endforeach
