#!/usr/bin/env -S poolbench sweep
# Four threads serve a little under 2,000 of these tasks a second.
title: How do the four rejection policies differ under overload?

reject: abort, discard, discard-oldest, caller-runs
core: 4
capacity: 64
block: 2ms
rate: 1500/s, 3000/s, 6000/s
duration: 600ms
# A warm-up would leave its own tasks in the queue, and only discard-oldest would clear them.
warmup: 0
repeat: 6

figures:
  - load y=p50 series=reject scale=log
