#!/usr/bin/env -S poolbench sweep
# The lock-free queue's pauses, on and off: their gain on floods, and their cost in tail latency.
title: Pacing in the lock-free queue

pool: fast
pacing: on, off
capacity: unbounded
duration: 150ms
warmup: 30ms
repeat: 8

figures:
  - ratio y=throughput series=pacing against=off case="flood 1x1+flood 4x4+awaited bursts"
  - ratio y=p99 series=pacing against=off case="small bursts+large bursts"
---
case: flood 1x1
core: 1
---
case: flood 4x4
producers: 4
core: 4
---
# About 50 tasks at once, every millisecond. Most are empty, and one in fifty takes 20 us.
case: small bursts
rate: 50000/s
arrival: bursts:1us:1ms
cpu: bimodal:0:20us:2%
duration: 600ms
---
# About 1,000 at once.
case: large bursts
rate: 500000/s
arrival: bursts:1us:2ms
cpu: bimodal:0:20us:2%
duration: 600ms
---
# Submitted as fast as can be, with a wait for the last task of each.
case: awaited bursts
shape: burst
batch: 256
cpu: bimodal:0:5us:2%
