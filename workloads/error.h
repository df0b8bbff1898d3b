/* The errors that a caller of workloads/ may need to tell apart. */
#ifndef WORKLOADS_ERROR_H
#define WORKLOADS_ERROR_H

#include "common/error.h"

#define WORKLOAD_ERROR g_quark_from_static_string("poolbench-workload")

typedef enum {
    WORKLOAD_ERROR_INPUT,       /* a setting, a log or a plug-in is at fault */
    WORKLOAD_ERROR_UNAVAILABLE, /* not to be had here: `run` refuses, a sweep skips the point */
    WORKLOAD_ERROR_NO_QUOTA,    /* a fraction of a CPU cannot be set here: simulate instead */
    WORKLOAD_ERROR_SYSTEM,      /* no memory, thread or topology; a binding that did not hold */
    WORKLOAD_ERROR_BOOKS,       /* the pool lost a task or ran one twice */
} workload_error;

/* Sets `error` and returns false. */
#define workload_fail(error, code, ...) error_set(error, WORKLOAD_ERROR, code, __VA_ARGS__)

/* The same, for the commonest code. */
#define workload_refuse(error, ...) workload_fail(error, WORKLOAD_ERROR_INPUT, __VA_ARGS__)

/* Bad input that one setting is to blame for. Its message reads "SETTING: PROBLEM; REMEDY". */
#define SETTING_ERROR (setting_error_quark())
GQuark setting_error_quark(void);

typedef struct {
    char *setting, *problem;
    char *remedy; /* may be NULL */
} setting_fault;

/* Sets `error` and returns false. The format gives the problem. */
bool refuse_setting(GError **error, const char *setting, const char *remedy, const char *format,
                    ...) G_GNUC_PRINTF(4, 5);

/* NULL for an error of another domain. */
const setting_fault *setting_fault_of(const GError *error);

#endif
