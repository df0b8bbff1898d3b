#include "bench/micro/micro.h"

#include <sched.h>

static _Thread_local cpu_set_t allowed;

void micro_pin(int index) {
    MICRO_REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    int cpu = 0;
    for (int skip = index % CPU_COUNT(&allowed); !CPU_ISSET(cpu, &allowed) || skip-- > 0;)
        cpu++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    MICRO_REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
}

void micro_unpin(void) {
    MICRO_REQUIRE(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
}
