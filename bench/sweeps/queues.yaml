#!/usr/bin/env -S poolbench sweep
# Queues side by side on a flood of empty tasks, in about 15 seconds.
# Add one of your own with --queue; docs/libtpe.md says how.
title: Which queue takes a flood of empty tasks fastest?

queue: array, linked, list
core: 1, 2, 4, 8
duration: 150ms
warmup: 30ms

figures:
  - lines y=throughput x=core series=queue
