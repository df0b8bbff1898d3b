#ifndef TPE_SETTINGS_H
#define TPE_SETTINGS_H

#include "executor/pool/pool.h"

/* Copies the settings that can change to where the engine reads them. Main lock, or at creation. */
void tpe_publish_settings(tpe_pool *pool, const tpe_config *config);

#endif
