/* Boost.Asio's thread_pool. */
#include "bench/peers/module.h"

#include <boost/asio/defer.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/version.hpp>

namespace {

struct asio_pool {
    const peer_config *config;
    boost::asio::thread_pool threads;
};

thread_local bool on_worker;

void *open_pool(const peer_config *config) try {
    return new asio_pool{config, boost::asio::thread_pool(config->threads)};
} catch (const std::exception &) {
    return nullptr;
}

int submit(void *pool, int (*run)(void *), void *arg, int) {
    auto *self = static_cast<asio_pool *>(pool);
    auto task = [config = self->config, run, arg] {
        if (!on_worker) {
            on_worker = true;
            config->enter_worker(config->context);
        }
        run(arg);
    };
    /* defer is Asio's call for work that continues a task's own: it saves a lock and a wake-up. */
    if (on_worker)
        boost::asio::defer(self->threads, task);
    else
        boost::asio::post(self->threads, task);
    return 0;
}

void stop(void *pool) {
    static_cast<asio_pool *>(pool)->threads.join();
}

void close_pool(void *pool) {
    delete static_cast<asio_pool *>(pool);
}

} // namespace

const peer_module poolbench_peer = {
    "Boost " BOOST_LIB_VERSION, open_pool, submit, stop, close_pool, nullptr};
