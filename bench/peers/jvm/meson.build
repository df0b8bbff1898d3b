bench_sources += files('pools.c')

has_jvm = false
if want_peers and add_languages('java', required: false, native: false)
  # The JDK is that of $JAVA_HOME, or else the one whose javac is on the path.
  named_home = run_command('printenv', 'JAVA_HOME', check: false).stdout().strip()
  javac = find_program(named_home == '' ? [] : named_home / 'bin/javac', 'javac').full_path()
  javac = run_command('realpath', javac, check: true).stdout().strip()
  java_home = import('fs').parent(import('fs').parent(javac))
  jni_args = ['-isystem' + java_home / 'include', '-isystem' + java_home / 'include/linux']
  has_jvm = cc.has_header('jni.h', args: jni_args)
endif
bench_args += '-DPEER_HAS_JVM=@0@'.format(has_jvm.to_int())

tomcat_jars = ['/usr/share/java/tomcat10-util.jar', '/usr/share/java/tomcat10-juli.jar']
has_tomcat = has_jvm and import('fs').exists(tomcat_jars[0])
bench_args += '-DPEER_HAS_TOMCAT=@0@'.format(has_tomcat.to_int())
bench_args += '-DPEER_TOMCAT_JAR="@0@"'.format(tomcat_jars[0])
bench_args += '-DPEER_CLASS_PATH="@0@"'.format(':'.join(tomcat_jars))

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
    'poolbench/Split.java',
    'poolbench/Task.java',
    'poolbench/Virtual.java',
    has_tomcat ? ['poolbench/Tomcat.java'] : [],
    java_args: ['--release', '11', '-cp', ':'.join(tomcat_jars)],
    install: true,
    install_dir: data_folder / 'peers/jvm',
  )
endif
