# Copied beside the program too, so that a build finds them by name before it is installed.
foreach name : [
  'cached-pool',
  'counts',
  'keep-alive',
  'landscape',
  'lock-free',
  'model-accuracy',
  'placement',
  'queue-kinds',
  'rejection',
  'thread-per-task',
  'unbounded-queue',
  'queues',
  'quick',
  'scoreboard',
]
  configure_file(input: name + '.yaml', output: name + '.yaml', copy: true,
                 install_dir: data_folder / 'sweeps')
endforeach
