test('plots', executable('test_plots', 'test_plots.c', dependencies: [plots_dep, samples_dep]),
  suite: 'plots',
  timeout: 300,
)

test('plots-findings',
  executable('test_findings', 'test_findings.c', dependencies: [plots_dep, samples_dep]),
  suite: 'plots',
  timeout: 300,
)

test('plots-reference', find_program('reference.sh'),
  args: poolbench,
  suite: 'plots',
  timeout: 300,
)
