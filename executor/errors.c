#include <tpe.h>

const char *tpe_strerror(int error) {
    static const char *const texts[] = {
        [0] = "success",
        [-TPE_EINVAL] = "invalid argument",
        [-TPE_ENOMEM] = "out of memory",
        [-TPE_EREJECTED] = "task rejected: the pool is saturated or shut down",
        [-TPE_ETHREAD] = "cannot start a worker thread",
        [-TPE_ETIMEDOUT] = "timed out",
        [-TPE_EINTERRUPTED] = "interrupted",
        [-TPE_ECANCELLED] = "cancelled",
        [-TPE_EFAILED] = "the task failed",
        [-TPE_EDEADLOCK] = "the caller would wait for itself",
        [-TPE_EFORKED] = "inherited from the parent process",
        [-TPE_ESEALED] = "the pool's settings are sealed",
        [-TPE_EDECLINED] = "the thread factory declined",
        [-TPE_EEXITED] = "the thread exited or was cancelled",
    };
    const int count = sizeof texts / sizeof *texts;
    return error <= 0 && error > -count ? texts[-error] : "unknown error";
}
