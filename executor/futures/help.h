#ifndef TPE_HELP_H
#define TPE_HELP_H

#include "executor/tasks/future.h"

/* If the caller is a stealing pool's worker, and the future is queued there, runs it as any task of
 * that pool is run. False if that has forked, and this is the child. */
bool tpe_help(tpe_future *future);

#endif
