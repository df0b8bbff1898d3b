#!/usr/bin/env -S poolbench sweep
# For each load of auto-steady and auto-incidents. The best size is the least that comes within 1% of
# the lowest p99.
title: Which fixed size is best?

simulate: yes
overheads: none
pool: fast
capacity: 256
rate: 1000/s
cpu: 200us
block: lognormal:10ms:0.5
warmup: 1500ms
duration: 5s
repeat: 3
---
{case: usual, core: [12, 14, 16, 18, 20, 24, 32, 64]}
---
{case: computing, cpu: 2600us, core: [9, 10, 11, 12, 13, 14, 16, 20]}
---
{case: 8 connections, downstream: 8, core: [7, 8, 9, 10, 12, 16]}
---
{case: incident, core: [32, 48, 56, 64, 80, 96, 128], timeout: 250ms, retries: 2, incident: "slow:5",
 incident-at: 200ms, incident-for: 800ms, warmup: 400ms, duration: 2200ms}
---
{case: incident with 16 connections, downstream: 16, core: [12, 14, 16, 17, 20, 24, 32, 64],
 timeout: 250ms, retries: 2, incident: "slow:5", incident-at: 200ms, incident-for: 800ms,
 warmup: 400ms, duration: 2200ms}
