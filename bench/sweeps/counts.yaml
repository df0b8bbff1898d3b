#!/usr/bin/env -S poolbench sweep
# The state word is read for every task, and written whenever a worker starts or ends.
title: Is a CAS on one word faster than locked counts?

counts: locked, cas
sync: mutex, lock-free
duration: 170ms
warmup: 30ms
repeat: 9

figures:
  - ratio y=throughput series=counts against=locked panels=sync title="A CAS against locked counts"
---
case: steady, one to one
core: 1
---
case: steady, many to many
producers: 2x
core: 2x
---
# With no keep-alive, a worker ends as soon as it finds the queue empty.
case: coming and going
shape: burst
producers: 1x
core: 0
max: 4x
capacity: 4
keep-alive: 0
