sort_plugin = shared_module('sort', meson.project_source_root() / 'examples/plugin/sort.c',
  dependencies: plugin_dep,
)
every_third_fails = shared_module('every_third_fails', 'failing_plugin.c', dependencies: plugin_dep)

test('driver',
  executable('test_driver', 'test_driver.c', 'mock_pool.c',
    c_args: [
      '-DEXAMPLE_PLUGIN="@0@"'.format(sort_plugin.full_path()),
      '-DFAILING_PLUGIN="@0@"'.format(every_third_fails.full_path()),
    ],
    dependencies: [workloads_dep, cmocka_dep],
  ),
  depends: [sort_plugin, every_third_fails],
  suite: 'workloads',
  timeout: 120,
)

test('driver-scenarios',
  executable('test_scenarios', 'test_scenarios.c', 'mock_pool.c',
    dependencies: [workloads_dep, cmocka_dep],
  ),
  suite: 'workloads',
  timeout: 120,
)
