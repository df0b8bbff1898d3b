project('poolbench', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized',
                    'optimization=2'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
                             '-Wformat=2', '-Wno-format-nonliteral', '-Wundef'),
  language: 'c',
)

# Headers are included by their path from here: "results/record.h".
root_inc = include_directories('.')
threads_dep = dependency('threads')

subdir('executor')
subdir('variants')

# A project that has this one as a wrap wants the library.
if meson.is_subproject()
  subdir_done()
endif

subdir('examples/queues')

if get_option('harness')
  add_languages('cpp', native: false)
  glib_dep = dependency('glib-2.0')
  gsl_dep = dependency('gsl')
  jansson_dep = dependency('jansson')
  math_dep = cc.find_library('m')

  subdir('workloads')
  subdir('results')
  subdir('plots')
  subdir('bench')
  subdir('packaging')
endif

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if cmocka_dep.found()
  subdir('tests')
endif
