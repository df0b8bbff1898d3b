/* oneTBB: an arena whose slots are all for workers. */
#include "bench/peers/module.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <oneapi/tbb/version.h>
#include <optional>

namespace {

thread_local bool on_worker;

class worker_greeter final : public tbb::task_scheduler_observer {
  public:
    worker_greeter(tbb::task_arena &arena, const peer_config *settings)
        : tbb::task_scheduler_observer(arena), config(settings) {}

    void on_scheduler_entry(bool is_worker) override {
        if (is_worker && !on_worker) {
            on_worker = true;
            config->enter_worker(config->context);
        }
    }

  private:
    const peer_config *config;
};

struct tbb_pool {
    /* The limit counts the main thread, and by default allows no more threads than CPUs. */
    explicit tbb_pool(const peer_config *config)
        : limit(tbb::global_control::max_allowed_parallelism, config->threads + 1),
          arena(config->threads, 0), nested(std::in_place), greeter(arena, config) {
        arena.initialize();
        greeter.observe(true);
    }

    tbb::task_scheduler_handle scheduler{tbb::attach{}};
    tbb::global_control limit;
    tbb::task_arena arena;
    std::optional<tbb::task_group> nested;
    worker_greeter greeter;
};

void *open_pool(const peer_config *config) try {
    return new tbb_pool(config);
} catch (const std::exception &) {
    return nullptr;
}

int submit(void *pool, int (*run)(void *), void *arg, int) {
    auto *self = static_cast<tbb_pool *>(pool);
    auto task = [run, arg] { run(arg); };
    /* A task's own tasks go to its worker's deque, for others to steal. */
    if (on_worker && self->nested)
        self->nested->run(task);
    else
        self->arena.enqueue(task);
    return 0;
}

uint64_t fork_join(void *pool, void (*leaf)(uint64_t), uint64_t first, unsigned count) {
    if (count == 1) {
        leaf(first);
        return 1;
    }
    unsigned half = count / 2;
    uint64_t lower = 0, upper = 0;
    tbb::parallel_invoke([&] { upper = fork_join(pool, leaf, first + half, count - half); },
                         [&] { lower = fork_join(pool, leaf, first, half); });
    return lower + upper;
}

/* Enqueued tasks cannot be awaited, but the workers that run them can. */
void stop(void *pool) {
    auto *self = static_cast<tbb_pool *>(pool);
    self->arena.execute([self] {
        if (self->nested)
            self->nested->wait();
    });
    self->nested.reset();
    self->greeter.observe(false);
    self->arena.terminate();
    tbb::finalize(self->scheduler);
}

void close_pool(void *pool) {
    delete static_cast<tbb_pool *>(pool);
}

} // namespace

const peer_module poolbench_peer = {
    "oneTBB " TBB_VERSION_STRING, open_pool, submit, stop, close_pool, fork_join};
