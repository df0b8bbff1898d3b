#ifndef TPE_SIZER_H
#define TPE_SIZER_H

#include "executor/pool/pool.h"

/* For a new pool of any variant. TPE_ENOMEM. */
int tpe_sizer_init(tpe_pool *pool);

/* Once the pool has no workers. Joins the thread, if there is one. */
void tpe_sizer_destroy(tpe_pool *pool);

#endif
