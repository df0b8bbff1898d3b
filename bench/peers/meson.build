bench_sources += files('glib.c', 'native.c', 'peer.c')

# A JVM does not start under a sanitizer, and the other peers' libraries are not built for one.
want_peers = get_option('peers') and get_option('b_sanitize') == 'none'
peer_files = []

foreach name, library : {'tbb': 'tbb', 'asio': 'boost'}
  found = dependency(want_peers ? library : '', required: false, include_type: 'system')
  bench_args += '-DPEER_HAS_@0@=@1@'.format(name.to_upper(), found.found().to_int())
  if found.found()
    peer_files += shared_module(name, name + '.cpp',
      name_prefix: '',
      # By default a shared object makes a call for each use of a thread-local.
      cpp_args: ['-DNDEBUG', '-ftls-model=initial-exec'],
      gnu_symbol_visibility: 'hidden',
      dependencies: [found, threads_dep],
      include_directories: root_inc,
      install: true,
      install_dir: program_folder / 'peers',
    )
  endif
endforeach

subdir('jvm')
