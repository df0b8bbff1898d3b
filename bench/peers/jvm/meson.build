bench_sources += files('pools.c')

has_jvm = false
if want_peers and add_languages('java', required: false, native: false)
  # The headers are those of the JDK whose javac is on the path.
  javac = run_command('realpath', find_program('javac').full_path(), check: true).stdout().strip()
  java_home = import('fs').parent(import('fs').parent(javac))
  jni_args = ['-isystem' + java_home / 'include', '-isystem' + java_home / 'include/linux']
  has_jvm = cc.has_header('jni.h', args: jni_args)
endif
bench_args += '-DPEER_HAS_JVM=@0@'.format(has_jvm.to_int())

if has_jvm
  bench_sources += files('runtime.c', 'bridge.c')
  bench_args += jni_args + ['-DPEER_JAVA_HOME="@0@"'.format(java_home)]
  peer_files += jar('poolbench',
    'poolbench/Bridge.java',
    'poolbench/Burst.java',
    'poolbench/Dispatch.java',
    'poolbench/Executor.java',
    'poolbench/ForkJoin.java',
    'poolbench/Ledger.java',
    'poolbench/NativeTask.java',
    'poolbench/Pool.java',
    'poolbench/Task.java',
    java_args: ['--release', '11'],
    install: true,
    install_dir: data_folder / 'peers/jvm',
  )
endif
