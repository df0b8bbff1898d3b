# Queues written against tpe_queue_type. Each row joins libtpe's test suite and becomes a value of
# poolbench's `queue` setting. NAME.c, in this folder, defines `const tpe_queue_type NAME_queue`.
own_queues = {
  'list': 'a linked list under one lock, and an example of a queue of your own',
}

own_queue_sources = []
own_queue_rows = []
foreach name, summary : own_queues
  own_queue_sources += name + '.c'
  own_queue_rows += 'X(@0@, "@1@")'.format(name, summary.replace('"', '\\"'))
endforeach
configure_file(input: 'own_queues.h.in', output: 'own_queues.h',
               configuration: {'ROWS': ' '.join(own_queue_rows)})

own_queues_dep = declare_dependency(
  link_with: static_library('own_queues', own_queue_sources,
    include_directories: tpe_inc,
    build_by_default: false,
  ),
  include_directories: [root_inc, tpe_inc],
  dependencies: threads_dep,
)
