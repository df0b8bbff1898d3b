# Copied beside the program too, so that a build finds them by name before it is installed.
sweep_scripts = []
foreach name : [
  'auto-incidents',
  'auto-sizes',
  'auto-steady',
  'bulkheads',
  'cached-pool',
  'connections',
  'counts',
  'keep-alive',
  'landscape',
  'lock-free',
  'model-accuracy',
  'pacing',
  'placement',
  'queue-kinds',
  'rejection',
  'retry-storm',
  'self-deadlock',
  'thread-per-task',
  'unbounded-queue',
  'queues',
  'quick',
  'scoreboard',
]
  sweep_scripts += import('fs').copyfile(name + '.yaml', install: true,
                                         install_dir: data_folder / 'sweeps')
endforeach
