/* Forced into the lock-free queue's source: two steps in a row make a thread a counter's owner. */
#ifndef TESTS_LIBTPE_QUEUES_EAGER_OWNERS_H
#define TESTS_LIBTPE_QUEUES_EAGER_OWNERS_H

#define TPE_STEPS_PER_BID 1
#define TPE_STEPS_PER_BARRIER 1
#define TPE_SHORTEST_PROBATION 1
#define TPE_LONGEST_PROBATION 2

#endif
