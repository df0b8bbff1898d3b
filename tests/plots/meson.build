test('plots', executable('test_plots', 'test_plots.c', dependencies: [plots_dep, samples_dep]),
  suite: 'plots',
  timeout: 300,
)
