#!/usr/bin/env -S poolbench sweep
# Floods on an array queue. Only the queue's synchronisation changes: idle workers park in both.
title: Do lock-free queues beat mutex queues?

sync: mutex, lock-free
producers: 1, 2x
core: 1, 1x, 4x
cpu: 0, 200ns, 2us
duration: 170ms
warmup: 30ms
repeat: 9

figures:
  - ratio y=throughput series=sync against=mutex panels=cpu
