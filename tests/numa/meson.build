# For ./run in this folder, which takes it into a guest with two nodes.
executable('shards', 'shards.c', dependencies: [workloads_dep, tpe_static_dep])
