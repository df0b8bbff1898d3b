/* What makes a configuration valid, at creation and after every live change. */
#include "executor/pool/rules.h"

#include "executor/pool/factory.h"

static const char *array_problem(const tpe_config *config) {
    if (config->capacity == TPE_UNBOUNDED)
        return "capacity must be finite for an array queue; a linked queue can be unbounded";
    if (tpe_array_ceiling(config) < config->capacity || tpe_array_ceiling(config) == TPE_UNBOUNDED)
        return "capacity_ceiling must be 0, or finite and at least capacity";
    return NULL;
}

static const char *custom_problem(const tpe_queue_type *type) {
    if (!type || !type->create || !type->destroy || !type->offer || !type->poll || !type->size ||
        !type->sift || !type->close)
        return "queue_type must have create, destroy, offer, poll, size, sift and close";
    return TPE_IS_KNOWN(type) ? NULL : "queue_type has a reserved member that is not zero";
}

static const char *queue_problem(const tpe_config *config) {
    if (config->queue_type && config->queue != TPE_QUEUE_CUSTOM)
        return "queue must be TPE_QUEUE_CUSTOM if there is a queue_type";
    switch (config->queue) {
    case TPE_QUEUE_ARRAY:
    case TPE_QUEUE_LINKED:
    case TPE_QUEUE_PRIORITY:
        if (config->capacity < 1)
            return "capacity must be at least 1";
        return config->queue == TPE_QUEUE_ARRAY ? array_problem(config) : NULL;
    case TPE_QUEUE_SYNCHRONOUS:
        return NULL;
    case TPE_QUEUE_DELAY:
        return config->capacity == TPE_UNBOUNDED
                   ? NULL
                   : "capacity must be TPE_UNBOUNDED for a delay queue";
    case TPE_QUEUE_CUSTOM:
        return custom_problem(config->queue_type);
    }
    return "queue must be one of the TPE_QUEUE_* kinds";
}

static const char *reserved_problem(const tpe_config *config) {
    if (!TPE_IS_KNOWN(config))
        return "config has a reserved member that is not zero";
    if (!TPE_IS_KNOWN(&config->hooks))
        return "hooks has a reserved member that is not zero";
    if (!TPE_IS_KNOWN(&config->schedule))
        return "schedule has a reserved member that is not zero";
    if (config->variant && !TPE_IS_KNOWN(config->variant))
        return "variant has a reserved member that is not zero";
    return NULL;
}

const char *tpe_settings_problem(const tpe_config *config) {
    const char *reserved = reserved_problem(config);
    if (reserved)
        return reserved;
    if (config->core < 0)
        return "core must be at least 0";
    if (config->max < 1)
        return "max must be at least 1";
    if (config->max < config->core)
        return "max must be at least core";
    if (config->keep_alive_ns < 0)
        return "keep_alive_ns must be at least 0";
    if (config->core_timeout && config->keep_alive_ns == 0)
        return "keep_alive_ns must be above 0 with core_timeout";
    if (config->expire_ns < 0)
        return "expire_ns must be at least 0";
    if (!tpe_stack_size_is_valid(config->stack_size))
        return "stack_size must be 0, or at least PTHREAD_STACK_MIN";
    return queue_problem(config);
}

const char *tpe_config_problem(const tpe_config *config) {
    if (!config)
        return "config is NULL";
    const char *problem = tpe_settings_problem(config);
    if (problem || !config->variant)
        return problem;
    const struct tpe_shard *shard = config->variant->shard;
    return shard && shard->problem ? shard->problem(config) : NULL;
}
