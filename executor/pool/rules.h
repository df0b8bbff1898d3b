#ifndef TPE_RULES_H
#define TPE_RULES_H

#include "executor/pool/pool.h"

/* The part of tpe_config_problem that applies to a live pool, which has kept no node_of_cpu. */
const char *tpe_settings_problem(const tpe_config *config);

#endif
