auto_loads = declare_dependency(
  link_with: static_library('auto_loads', 'loads.c', 'simulated.c',
    dependencies: bench_dep,
    include_directories: root_inc,
  ),
  dependencies: bench_dep,
)

test('auto-goal',
  executable('test_goal', 'test_goal.c', dependencies: [auto_loads, cmocka_dep]),
  suite: 'simulate',
  timeout: 300,
)

# For scripts/judge-auto.
executable('judge', 'judge.c', 'threads.c', dependencies: auto_loads)
