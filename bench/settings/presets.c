#include "bench/settings/presets.h"

const workload_preset workload_presets[] = {
    {"cpu-bound", "200 us of computing, never blocked", "cpu=200us"},
    {"blocking", "20 us of computing, then blocked for 5 ms on average", "cpu=20us block=exp:5ms"},
    {"web-service",
     "a 4 KiB request, 300 us of computing, 2 ms on one of 20 connections, 5 ms in other calls",
     "alloc=4KiB cpu=lognormal:300us:0.5 downstream=20 downstream-time=exp:2ms "
     "block=lognormal:5ms:1"},
    {"memory-bound", "1,024 dependent reads scattered over 64 MiB", "memory=chase:64MiB:64KiB"},
    {0},
};
