/* A FIFO written against tpe_queue_type, as a user would write one. */
#ifndef TESTS_LIBTPE_SUPPORT_OWN_QUEUE_H
#define TESTS_LIBTPE_SUPPORT_OWN_QUEUE_H

#include <tpe.h>

extern const tpe_queue_type own_queue;

#endif
