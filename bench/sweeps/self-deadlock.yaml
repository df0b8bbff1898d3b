#!/usr/bin/env -S poolbench sweep
# Each request works for 5 ms, and then keeps its thread while a task of its own works for 5 ms more.
title: When does a pool that waits for its own tasks deadlock?

warmup: 100ms
duration: 500ms
repeat: 3
simulate: yes
clients: 3, 4, 7, 8
pools:
  web: {core: [4, 8]}
classes:
  parent:
    share: 100%
    steps:
      - block: 5ms
      - call: child
  child:
    steps:
      - block: 5ms

figures:
  - heatmap y=throughput x=clients rows=pools.web.core panels=case simulate=yes
---
{case: fixed size}
---
{case: max 64, pools.web.max: 64}
---
{case: a second pool, pools: {inner: {core: 4}}, classes.child.pool: inner}
---
# On average, 4.5 of the 8 threads are busy.
{case: random arrivals, rate: 300/s, duration: 5s, pools.web.core: 8, simulate: [yes, no]}
---
# Real threads, on both sides of the boundary.
{case: fixed size, simulate: no, pools.web.core: 8, clients: [7, 8]}
---
{case: max 64, pools.web.max: 64, simulate: no, pools.web.core: 8, clients: 8}
---
case: a second pool
simulate: no
pools: {web: {core: 8}, inner: {core: 4}}
classes.child.pool: inner
clients: 8
