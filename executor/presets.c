#include <tpe.h>

tpe_config tpe_preset_fixed(int workers) {
    return (tpe_config){
        .core = workers, .max = workers, .queue = TPE_QUEUE_LINKED, .capacity = TPE_UNBOUNDED};
}

tpe_config tpe_preset_single(void) {
    tpe_config config = tpe_preset_fixed(1);
    config.sealed = true;
    return config;
}

tpe_config tpe_preset_cached(void) {
    return (tpe_config){
        .max = TPE_MAX_WORKERS, .keep_alive_ns = TPE_SECONDS(60), .queue = TPE_QUEUE_SYNCHRONOUS};
}

tpe_config tpe_preset_scheduled(int core) {
    return (tpe_config){.core = core,
                        .max = TPE_MAX_WORKERS,
                        .keep_alive_ns = TPE_MILLISECONDS(10),
                        .queue = TPE_QUEUE_DELAY,
                        .capacity = TPE_UNBOUNDED};
}

tpe_config tpe_preset_single_scheduled(void) {
    tpe_config config = tpe_preset_scheduled(1);
    config.sealed = true;
    return config;
}
