#!/usr/bin/env -S poolbench sweep
# Eight connections serve 800 requests a second, which is 160 within one time-out. Times are short,
# so that real threads can play the incident in seconds.
title: Which pools recover from a retry storm?

rate: 600/s
block: lognormal:10ms:0.5
downstream: 8
timeout: 200ms
retries: 2
incident: slow:4
incident-at: 500ms
incident-for: 600ms
warmup: 100ms
duration: 4s
repeat: 3

simulate: yes
growth: threads-first
core: 8
max: 16, 64, 256
capacity: 32, 64, 128, 256, 1024

figures:
  - region y=recovery x=capacity rows=max panels=case simulate=yes
  - incident series=max+simulate case=abort capacity=128 max=16+64
---
{case: abort}
---
{case: discard-oldest, reject: discard-oldest}
---
{case: expire, expire: 100ms}
---
# Real threads, on both sides of each boundary.
{case: abort, simulate: no, max: [16, 64], capacity: 128}
---
{case: discard-oldest, reject: discard-oldest, simulate: no, max: 16, capacity: [128, 256]}
---
{case: expire, expire: 100ms, simulate: no, max: [64, 256], capacity: 1024}
