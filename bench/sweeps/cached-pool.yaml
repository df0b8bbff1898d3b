#!/usr/bin/env -S poolbench sweep
# Tasks outlast the arrivals, so each gets a thread: the slope of memory is a thread's cost.
title: What does a cached pool cost when tasks are slow?

preset: cached
rate: 4000/s
arrival: even
warmup: 0
repeat: 5

figures:
  - lines y=resident x=duration series=allocator case=slow
---
case: slow
block: 600ms
duration: 125ms, 250ms, 500ms
allocator: jemalloc, system
---
# Tasks that are stuck: nothing stops the pool but the limit.
case: stuck
block: 4s
duration: 4s
thread-limit: 5000
