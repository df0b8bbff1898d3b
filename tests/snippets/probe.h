/* What the C snippets are compiled against. */
#ifndef TESTS_SNIPPETS_PROBE_H
#define TESTS_SNIPPETS_PROBE_H

#include <tpe.h>

/* Offers the tasks, prints `name` and what the pool did as in `cases`, and destroys the pool. */
void probe(const char *name, tpe_pool *pool, int tasks);

#endif
