#!/usr/bin/env -S poolbench sweep
# The service of auto-steady, while what it calls is five times slower. Without a limit behind the
# pool, more threads are the cure. With 16 connections, they only lengthen the wait.
title: Is tuning still needed through an incident?

rate: 1000/s
cpu: 200us
block: lognormal:10ms:0.5
downstream: none, 16
timeout: 250ms
retries: 2
incident: slow:5
incident-at: 200ms
incident-for: 800ms
warmup: 400ms
duration: 2200ms
repeat: 3

figures:
  - incident series=case panels=downstream
---
{case: auto, pool: auto, core: 2, capacity: 256}
---
# What tune --simulate advises for the usual load and p99=50ms.
{case: tuned, pool: fast, core: 17, capacity: 70}
---
{case: best fixed, pool: fast, capacity: 256, core: 56, downstream: none}
---
{case: best fixed, pool: fast, capacity: 256, core: 16, downstream: 16}
---
{case: threads-first, pool: fast, growth: threads-first, core: 2, max: 512, capacity: 256}
---
{case: cached, pool: fast, preset: cached}
---
{case: tomcat, pool: tomcat, preset: tomcat}
---
{case: virtual, pool: virtual}
