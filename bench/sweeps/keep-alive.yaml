#!/usr/bin/env -S poolbench sweep
# Bursts of 100 short tasks in 5 ms, with 45 ms of silence between them.
title: Do keep-alive and prestart help under bursts?

block: 300us
repeat: 15

figures:
  - lines y=p99 x=keep-alive case=bursts
  - percentiles series=prestart case="first burst"+"later bursts"
---
case: bursts
rate: 2000/s
arrival: bursts:5ms:50ms
preset: cached
keep-alive: 1ms, 10ms, 100ms, 1s
duration: 400ms
warmup: 50ms
---
# One such burst, on a pool that is new.
case: first burst
rate: 20000/s
core: 16
prestart: no, yes
duration: 5ms
warmup: 0
---
case: later bursts
rate: 2000/s
arrival: bursts:5ms:50ms
core: 16
prestart: no, yes
duration: 400ms
warmup: 50ms
