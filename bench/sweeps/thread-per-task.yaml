#!/usr/bin/env -S poolbench sweep
# Submit a batch, wait for it and repeat: on a pool, or on a new thread for each task.
title: When does a pool beat a thread for each task?

pool: thread-per-task, faithful, fast
shape: burst
batch: 16x
cpu: 1us, 10us, 100us, 1ms, 5ms
repeat: 6

figures:
  - ratio y=throughput series=pool against=thread-per-task
