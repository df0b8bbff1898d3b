/* The lock-free linked queue gives back the memory of a spike, with no further call on the pool. */
#include "tests/libtpe/support/suite.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SPIKE = 300000, MOST_MAPPINGS = 1024 };

/* The queue's segments are the library's only mappings, and the linker sends them through here. So
 * their pages can be counted apart from the allocator's and a sanitizer's. */
static struct mapping {
    char *address;
    size_t bytes;
} mappings[MOST_MAPPINGS];
static int mapping_count;

void *__real_mmap64(void *hint, size_t bytes, int protection, int flags, int file, off_t offset);
void *__wrap_mmap64(void *hint, size_t bytes, int protection, int flags, int file, off_t offset);

void *__wrap_mmap64(void *hint, size_t bytes, int protection, int flags, int file, off_t offset) {
    void *address = __real_mmap64(hint, bytes, protection, flags, file, offset);
    assert_true(mapping_count < MOST_MAPPINGS);
    mappings[mapping_count++] = (struct mapping){address, bytes};
    return address;
}

static size_t resident_bytes(void) {
    size_t page = sysconf(_SC_PAGESIZE), total = 0;
    for (const struct mapping *each = mappings; each < mappings + mapping_count; each++) {
        for (size_t offset = 0; offset < each->bytes; offset += page) {
            unsigned char resident = 0;
            assert_ok(mincore(each->address + offset, page, &resident));
            total += (resident & 1) * page;
        }
    }
    return total;
}

static atomic_bool gate_is_open;

/* With no time limit, since a spike can take longer than PATIENCE to queue under a sanitizer. */
static int wait_at_gate(void *arg) {
    (void)arg;
    while (!atomic_load(&gate_is_open))
        nap(TPE_MILLISECONDS(1));
    return 0;
}

static int do_nothing(void *arg) {
    (void)arg;
    return 0;
}

static int call_nothing(void *arg, void **value) {
    (void)value;
    return do_nothing(arg);
}

static void queue_tasks(tpe_pool *pool) {
    for (int i = 0; i < SPIKE; i++)
        assert_ok(tpe_execute(pool, do_nothing, NULL));
}

static void queue_cancelled_futures(tpe_pool *pool) {
    for (int i = 0; i < SPIKE; i++) {
        tpe_future *future;
        assert_ok(tpe_submit(pool, &(tpe_callable){.call = call_nothing}, &future));
        assert_true(tpe_future_cancel(future, false));
        tpe_future_release(future);
    }
}

/* Two spikes, so that the second finds segments whose pages have gone. */
static void check_spikes(tpe_config config, void (*queue_spike)(tpe_pool *)) {
    config.max = 1;
    config.queue = TPE_QUEUE_LINKED;
    config.capacity = TPE_UNBOUNDED;
    config.variant = &tpe_fast;
    mapping_count = 0;
    tpe_pool *pool;
    assert_ok(tpe_create(&pool, &config));
    size_t first_peak = 0;
    for (int round = 0; round < 2; round++) {
        atomic_store(&gate_is_open, false);
        assert_ok(tpe_execute(pool, wait_at_gate, NULL));
        queue_spike(pool);
        size_t peak = resident_bytes();
        assert_true(peak >= SPIKE * sizeof(void *));
        first_peak = round == 0 ? peak : first_peak;
        assert_true(mapping_count * mappings->bytes < first_peak + first_peak / 10);

        assert_ok(tpe_purge(pool));
        atomic_store(&gate_is_open, true);
        assert_ok(tpe_await_idle(pool, PATIENCE));
        assert_eventually(resident_bytes() < peak / 10);
    }
    assert_ok(tpe_destroy(pool));
}

static void once_the_worker_is_idle(void **state) {
    (void)state;
    check_spikes((tpe_config){.core = 1}, queue_tasks);
}

static void once_the_last_worker_has_left(void **state) {
    (void)state;
    check_spikes((tpe_config){.core = 0}, queue_tasks);
}

static void once_the_spike_is_purged(void **state) {
    (void)state;
    check_spikes((tpe_config){.core = 1}, queue_cancelled_futures);
}

int main(void) {
    const struct CMUnitTest memory_comes_back[] = {
        cmocka_unit_test(once_the_worker_is_idle),
        cmocka_unit_test(once_the_last_worker_has_left),
        cmocka_unit_test(once_the_spike_is_purged),
    };
    return cmocka_run_group_tests(memory_comes_back, NULL, NULL);
}
