plots_dep = declare_dependency(dependencies: results_dep)
