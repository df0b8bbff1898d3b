#!/usr/bin/env -S poolbench sweep
# The claims come from Java, so the JDK's executor runs beside its counterpart in C.
title: Is an array, a linked or a synchronous queue fastest?

pool: faithful, jdk
queue: array, linked, synchronous
duration: 200ms
warmup: 50ms
repeat: 7

figures:
  - ratio y=throughput series=queue against=linked panels=pool
---
case: flood, one to one
core: 1
---
case: flood, many to many
producers: 2x
core: 2x
---
# A synchronous queue is meant for a pool that can grow to meet every task.
case: bursts, free to grow
shape: burst
batch: 32
core: 1x
max: 32x
