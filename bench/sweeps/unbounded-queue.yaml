#!/usr/bin/env -S poolbench sweep
# Twice the load that the core threads can serve, for longer and longer. Tasks sleep, so the sizes
# need not follow the CPUs. Each carries a payload, as a request does.
title: What does an unbounded queue do under overload?

queue: linked
core: 2
rate: 2000/s
block: 2ms
alloc: 64KiB
warmup: 0
repeat: 5
# That max makes no difference is what we are here to see, so do not assume it.
measure-all: yes

figures:
  - lines y=p99 x=duration series=max panels=capacity case=overload scale=log
  - lines y=resident x=duration series=max panels=capacity case=overload
---
case: overload
capacity: unbounded, 64
max: 2, 3, 16
duration: 250ms, 500ms, 1s
---
# Left to run, it ends at whatever limit there is.
case: until memory runs out
capacity: unbounded
max: 16
duration: 4s
memory-limit: 128MiB
