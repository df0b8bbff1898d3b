#!/usr/bin/env -S poolbench sweep
# Floods of tasks that each read 4 KiB of a working set larger than the caches.
# Remote memory needs two NUMA nodes, and is listed as skipped on one.
title: Do pinning, memory placement, sharding and the allocator matter?

pool: fast
memory: stream:64MiB:4KiB
core: 1, 1x
max: 1x, 2x
capacity: 16, 1024
duration: 150ms
warmup: 30ms
repeat: 6

figures:
  - ratio y=throughput series=pin against=none case=pinning title="Pinned against unpinned"
  - ratio y=throughput series=allocator against=system case=allocator title="jemalloc against glibc"
---
case: pinning
pin: none, compact, scatter
---
case: memory
pin: node
membind: local, remote, interleave
---
case: sharding
pin: node
shard: none, node
---
# The producer allocates and a worker frees, which is the hard pattern for an allocator.
case: allocator
allocator: system, jemalloc
memory: none
alloc: 64, 1KiB, 16KiB
core: 1x
max: 1x
capacity: 1024
