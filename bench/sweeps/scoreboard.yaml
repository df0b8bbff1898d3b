#!/usr/bin/env -S poolbench sweep
# libtpe against every pool that a user would pick instead, in about 11 minutes.
# Peers that are not in this build are listed as skipped. docs/peers.md says how each is used.
title: Scoreboard

pool: stealing, fast, faithful, jdk, forkjoin, tbb, glib, asio
capacity: unbounded
duration: 200ms
# A kernel may keep a new process on one CPU for a while; a JVM is past that when its trial starts.
warmup: 150ms
repeat: 9

figures:
  - ratio y=throughput series=pool title="Throughput against the best peer"
    case="flood 1x1+flood 1x2+flood 4x4+flood 1x16+tree+burst+round trip"
  - ratio y=throughput series=pool against=jdk pool=faithful+jdk title="Faithful against the JDK"
    case="flood 1x1+flood 1x2+flood 4x4+flood 1x16+tree+burst+round trip"
  - ratio y=throughput series=capacity against=unbounded pool=fast title="Fast with a bound, against none"
    case="flood 1x1+flood 1x2+flood 4x4+flood 1x16+tree+burst+round trip"
  - ratio y=throughput series=pool case="small work" title="Small work against the best peer"
  - ratio y=cpu-per-task series=pool case=sparse title="CPU for sparse work against the thriftiest peer"
  - ratio y=throughput series=pool against=faithful case="one CPU+flood 1x64" title="Crowded CPUs"
  - ratio y=throughput series=pool case="fork and join" title="Fork and join against the best peer"
---
# Empty tasks, from one producer to one worker.
case: flood 1x1
core: 1
---
# Two workers contend for them.
case: flood 1x2
core: 2
---
# Producers contend too.
case: flood 4x4
producers: 4
core: 4
---
# Far more workers than there is work for.
case: flood 1x16
core: 16
---
# Tasks submit tasks.
case: tree
shape: tree
---
# 32 tasks, wait for all, repeat.
case: burst
shape: burst
---
# One task, wait for it, repeat.
case: round trip
shape: round-trip
---
# Each task forks half its work as a future, does the other half, and joins.
case: fork and join
pool: stealing, forkjoin, tbb
shape: fork-join
---
# Flood 1x1 again, 256 tasks to a call. The peers have no such call.
case: batches
pool: stealing, fast, faithful
shape: batches
core: 1
---
# Tasks so short that dispatch still shows.
case: small work
cpu: 500ns
---
# A task every half millisecond. Read its CPU time per task and its queue wait.
case: sparse
rate: 2000/s
arrival: even
---
# Where a pool that spins could lose to one that parks.
case: one CPU
pool: fast, faithful
cpus: 1
core: 2
---
case: flood 1x64
pool: fast, faithful
core: 64
---
# Every shape again for fast on an array, of a size that these loads never fill.
case: flood 1x1
pool: fast
capacity: 131072
core: 1
---
case: flood 1x2
pool: fast
capacity: 131072
core: 2
---
case: flood 4x4
pool: fast
capacity: 131072
producers: 4
core: 4
---
case: flood 1x16
pool: fast
capacity: 131072
core: 16
---
case: tree
pool: fast
capacity: 131072
shape: tree
---
case: burst
pool: fast
capacity: 131072
shape: burst
---
case: round trip
pool: fast
capacity: 131072
shape: round-trip
---
case: small work
pool: fast
capacity: 131072
cpu: 500ns
---
case: sparse
pool: fast
capacity: 131072
rate: 2000/s
arrival: even
