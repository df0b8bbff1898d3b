#!/usr/bin/env -S poolbench sweep
title: Should a pool add threads before it queues?

growth: queue-first, threads-first
duration: 250ms
warmup: 50ms
repeat: 5

figures:
  - heatmap y=throughput x=core rows=max panels=capacity+growth case=computing
  - heatmap y=p99 x=core rows=max panels=capacity+growth case=blocking
---
# Enough clients to keep every CPU busy. They can fill the short queue, but not the long one.
case: computing
clients: 8x
cpu: 200us
core: 1, 1x, 4x
max: 1, 1x, 4x
capacity: 2x, 128x
---
# Eight threads are busy on average, on any machine.
case: blocking
rate: 4000/s
block: exp:2ms
core: 4, 12, 24
max: 4, 12, 24
capacity: 16, 256
