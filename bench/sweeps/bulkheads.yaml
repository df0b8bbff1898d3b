#!/usr/bin/env -S poolbench sweep
# Pages keep 8 threads busy, and reports one for each 5 ms that they take. Both designs have 24
# threads, and queues for 100 tasks.
title: Should each class have a pool of its own?

rate: 1000/s
warmup: 1s
duration: 3s
repeat: 3
simulate: yes
classes:
  page:
    share: 80%
    steps:
      - block: exp:10ms
  report:
    share: 20%
    steps:
      - block: 20ms, 50ms, 70ms, 100ms, 200ms

figures:
  - lines y=classes.page.unanswered x=classes.report.steps.1.block series=case+simulate
  - lines y=classes.report.unanswered x=classes.report.steps.1.block series=case+simulate
---
case: one pool
pools: {web: {core: 24, capacity: 100}}
---
case: a pool each
pools: {web: {core: 12, capacity: 50}, reports: {core: 12, capacity: 50}}
classes.report.pool: reports
---
# Real threads, where each design wins.
case: one pool
pools: {web: {core: 24, capacity: 100}}
simulate: no
classes.report.steps.1.block: 70ms, 200ms
---
case: a pool each
pools: {web: {core: 12, capacity: 50}, reports: {core: 12, capacity: 50}}
classes.report.pool: reports
simulate: no
classes.report.steps.1.block: 70ms, 200ms
