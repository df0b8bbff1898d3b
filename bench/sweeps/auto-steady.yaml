#!/usr/bin/env -S poolbench sweep
# One service on three days: its usual load; tasks that compute for 130% of 2 CPUs; and a database
# whose 8 connections serve 800 of the 1,000 requests a second. auto-sizes finds the best fixed sizes.
title: Is tuning still needed under a steady load?

rate: 1000/s
cpu: 200us
block: lognormal:10ms:0.5
downstream: none, 8
warmup: 1500ms
duration: 800ms
repeat: 3

figures:
  - dots y=p99 rows=case series=case panels=cpu+downstream
---
{case: auto, pool: auto, core: 2, capacity: 256}
---
{case: auto, pool: auto, core: 2, capacity: 256, cpu: 2600us, downstream: none}
---
# What tune --simulate advises for the usual load and p99=50ms.
{case: tuned, pool: fast, core: 17, capacity: 70}
---
{case: tuned, pool: fast, core: 17, capacity: 70, cpu: 2600us, downstream: none}
---
{case: best fixed, pool: fast, capacity: 256, core: 14, downstream: none}
---
{case: best fixed, pool: fast, capacity: 256, core: 9, downstream: 8}
---
{case: best fixed, pool: fast, capacity: 256, core: 16, cpu: 2600us, downstream: none}
---
{case: threads-first, pool: fast, growth: threads-first, core: 2, max: 512, capacity: 256}
---
{case: threads-first, pool: fast, growth: threads-first, core: 2, max: 512, capacity: 256, cpu: 2600us, downstream: none}
---
{case: cached, pool: fast, preset: cached}
---
{case: cached, pool: fast, preset: cached, cpu: 2600us, downstream: none}
---
{case: tomcat, pool: tomcat, preset: tomcat}
---
{case: tomcat, pool: tomcat, preset: tomcat, cpu: 2600us, downstream: none}
---
{case: virtual, pool: virtual}
---
{case: virtual, pool: virtual, cpu: 2600us, downstream: none}
