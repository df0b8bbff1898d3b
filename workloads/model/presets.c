#include "workloads/model/presets.h"

const workload_preset workload_presets[] = {
    {"cpu-bound", "200 us of computing, never blocked", {.cpu = {.ns = 200e3}}},
    {"blocking",
     "20 us of computing, then blocked for 5 ms on average",
     {.cpu = {.ns = 20e3}, .block = {.kind = DISTRIBUTION_EXPONENTIAL, .ns = 5e6}}},
    {"web-service",
     "a 4 KiB request, 300 us of computing, 2 ms on one of 20 connections, 5 ms in other calls",
     {.alloc_bytes = 4096,
      .cpu = {.kind = DISTRIBUTION_LOGNORMAL, .ns = 300e3, .shape = 0.5},
      .downstream_slots = 20,
      .downstream = {.kind = DISTRIBUTION_EXPONENTIAL, .ns = 2e6},
      .block = {.kind = DISTRIBUTION_LOGNORMAL, .ns = 5e6, .shape = 1}}},
    {"memory-bound",
     "1,024 dependent reads scattered over 64 MiB",
     {.memory = {.kind = MEMORY_CHASE, .working_set_bytes = 64 << 20, .bytes_per_task = 64 << 10}}},
    {0},
};
