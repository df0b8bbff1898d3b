#!/usr/bin/env -S poolbench sweep
# How well does the simulator predict real runs? Each case is measured and simulated on the same
# seeds. The rates keep every resource of a 2-CPU machine below 85% load.
title: How close does the simulator come to real runs?

simulate: no, yes
duration: 800ms
warmup: 100ms
repeat: 3

figures:
  - ratio y=p99 series=simulate against=no
  - ratio y=throughput series=simulate against=no
---
{case: computing lightly, cpu: 150us, rate: 3000/s, core: 2}
---
{case: computing heavily, cpu: 400us, rate: 3700/s, core: 2}
---
{case: computing unevenly, cpu: "exp:600us", rate: 2000/s, core: 2}
---
{case: computing on many threads, cpu: "exp:1ms", rate: 1300/s, core: 12}
---
{case: computing on one CPU, cpu: "lognormal:250us:0.7", rate: 2500/s, core: 3, cpus: 1}
---
{case: blocking evenly, block: 3ms, rate: 4000/s, core: 16}
---
{case: blocking unevenly, block: "exp:5ms", rate: 5000/s, core: 32}
---
{case: blocking briefly, block: "exp:400us", rate: 12000/s, core: 8}
---
{case: many threads, cpu: 30us, block: "exp:20ms", rate: 8000/s, core: 200}
---
{case: lognormal, cpu: 100us, block: "lognormal:4ms:1.2", rate: 3000/s, core: 18}
---
{case: Pareto, cpu: 100us, block: "pareto:3ms:1.8", rate: 3500/s, core: 16}
---
{case: bimodal, cpu: 80us, block: "bimodal:1ms:30ms:5%", rate: 4000/s, core: 14}
---
{case: web service, workload: web-service, rate: 2500/s, core: 26}
---
{case: bursts, cpu: 40us, block: "exp:2ms", rate: 3000/s, arrival: "bursts:40ms:200ms", core: 16}
---
{case: ramp, cpu: 60us, block: "exp:3ms", rate: 1000/s, arrival: "ramp:5000/s", core: 19}
---
{case: downstream, cpu: 50us, block: "exp:3ms", downstream: 12, rate: 3000/s, core: 40}
---
{case: lock, cpu: 50us, lock: 120us, block: "exp:2ms", rate: 4000/s, core: 20}
---
{case: clients, cpu: 100us, block: "exp:3ms", clients: 40, think: "exp:8ms", core: 14}
---
{case: short queue, block: "exp:4ms", rate: 2400/s, core: 12, capacity: 4}
---
{case: growing late, block: "exp:4ms", rate: 3000/s, core: 4, max: 24, capacity: 40}
---
{case: growing first, block: "exp:4ms", rate: 3000/s, core: 1, max: 16, growth: threads-first}
---
{case: caller runs, block: "exp:2ms", rate: 3000/s, core: 8, capacity: 8, reject: caller-runs}
---
{case: quota, cpu: "exp:400us", block: 2ms, rate: 2400/s, core: 12, cpus: 1.25}
---
{case: memory, workload: memory-bound, block: "exp:1ms", rate: 2500/s, core: 6}
