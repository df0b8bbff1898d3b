#include "bench/commands/run.h"

static bool run(const command *self, int argc, char **argv, GError **error) {
    return run_one_point(self, true, argc, argv, error);
}

const command simulate_command = {
    .name = "simulate",
    .operands = "",
    .summary = "predict what run would measure, also on CPUs that are not here",
    .example = "poolbench simulate --core 64 --cpus 16 --cpu 2ms --block exp:8ms --rate 5000/s\n"
               "poolbench simulate --core 2 --block exp:500ms --rate 3/s --duration 24h",
    .run = run,
};
