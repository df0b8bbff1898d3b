#!/usr/bin/env -S poolbench sweep
# A request holds one of 8 connections for half of its 20 ms, so they can serve 800 a second. More
# than that arrive, to show the most that each pool can do.
title: What do more threads than connections buy, and what do they cost?

rate: 1200/s
capacity: 32
warmup: 500ms
duration: 2s
repeat: 3
resources: {db: 8}
classes:
  item:
    share: 100%
    steps:
      - {hold: db, for: "exp:10ms"}
      - block: exp:10ms

figures:
  - lines y=throughput x=core series=simulate
  - lines y=p50 x=core series=simulate scale=linear
---
simulate: yes
core: 4, 8, 12, 16, 24, 32, 64, 128
---
simulate: no
core: 8, 16, 32, 64, 128
