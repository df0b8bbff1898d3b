#!/usr/bin/env -S poolbench sweep
# Mutex against lock-free queues, and CAS against locked counts, in about 40 seconds.
# Copy this file to start a sweep of your own: every flag of `poolbench run` is a key here.
title: Do lock-free queues and CAS counts make a pool faster, and when?

sync: mutex, lock-free
counts: cas, locked
duration: 70ms
warmup: 10ms
repeat: 5

figures:
  - lines y=throughput x=core case=flood
  - ratio y=throughput case=flood
  - lines y=p99 x=core case=service
  - heatmap y=p99 case=service
---
# Empty tasks as fast as the pool takes them: what does dispatch itself cost?
case: flood
core: 1, 2, 4
capacity: 16, 1024
---
# Requests that mostly wait, and need about three threads. Does the pool grow in time?
case: service
rate: 10000/s
block: exp:250us
core: 1, 2, 4
max: 4, 8
capacity: 16, 1024
