/* The executor's contract, on every queue and every variant.
 * Usage: contract [PATTERN], where a shell pattern picks among topic/check/queue/variant. */
#include "tests/libtpe/support/fixture.h"

/* clang-format off */
#define TOPICS(X) \
    X(settings) X(admission) X(rejection) X(workers) X(failures) X(escapes) X(shutdown) \
    X(futures) X(invoking) X(scheduling) X(periodic) X(queues) X(waiting) X(races) X(process) \
    X(recording) X(expiry) X(sizing) X(batches) X(stealing) X(helping)
/* clang-format on */

#define DECLARE(name) extern const topic name##_topic;
#define ROW(name) &name##_topic,

TOPICS(DECLARE)

int main(int argc, char **argv) {
    const topic *const topics[] = {TOPICS(ROW) NULL};
    return run_topics(topics, argc > 1 ? argv[1] : NULL, fixture_tidy);
}
