# As one unit, the model's small steps inline into its event loop, which is a tenth faster.
# Its loops are too short to gain from vectors.
model_lib = static_library('model',
  'backlog.c', 'books.c', 'callers.c', 'cpus.c', 'draws.c', 'model.c', 'pool.c', 'producers.c',
  'service.c', 'sizer.c', 'task.c',
  c_args: ['-fno-plt', '-fno-tree-vectorize'],
  dependencies: bench_deps,
  gnu_symbol_visibility: 'hidden',
  include_directories: root_inc,
  override_options: ['unity=on', 'unity_size=100', 'optimization=3'],
)
bench_deps += declare_dependency(link_with: model_lib)
