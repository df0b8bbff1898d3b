#ifndef TPE_COMPLETIONS_H
#define TPE_COMPLETIONS_H

#include "executor/tasks/future.h"

/* Has a future, not yet submitted, delivered to the service when it settles. */
void tpe_completions_follow(tpe_completions *service, tpe_future *future);

#endif
