/* A loopback server that answers one line with the same line in capitals.
 * Usage: server PORT [LOAD.csv], where port 0 takes any free one.
 *
 * A full pool holds up accepting for a moment, and then the client is told "busy". SIGTERM or
 * SIGINT closes the port, and the clients already accepted get their answers. LOAD.csv records
 * the load, for `poolbench tune --log`. */
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <tpe.h>
#include <unistd.h>

enum { WORKERS = 4, CAPACITY = 8, GRACE_SECONDS = 30, CHECK_INTERRUPT_MS = 100 };

static void hang_up(void *client) {
    close(*(int *)client);
    free(client);
}

/* Also the task's dispose callback, so that a client who is dropped hears of it. */
static void turn_away(void *client) {
    send(*(int *)client, "busy\n", 5, MSG_NOSIGNAL);
    hang_up(client);
}

/* An interrupt wakes only libtpe's own waits, so this one looks at the flag now and then. */
static bool await_input(int client, int *patience_ms) {
    struct pollfd input = {.fd = client, .events = POLLIN};
    for (; *patience_ms > 0 && !tpe_interrupted(); *patience_ms -= CHECK_INTERRUPT_MS)
        if (poll(&input, 1, CHECK_INTERRUPT_MS) > 0)
            return true;
    return false;
}

static int serve(void *client) {
    int fd = *(int *)client, patience_ms = GRACE_SECONDS * 1000;
    char line[1024];
    size_t length = 0;
    while (length < sizeof line && !memchr(line, '\n', length) && await_input(fd, &patience_ms)) {
        ssize_t received = recv(fd, line + length, sizeof line - length, 0);
        if (received <= 0)
            break;
        length += (size_t)received;
    }
    for (size_t i = 0; i < length; i++)
        line[i] = (char)toupper((unsigned char)line[i]);
    send(fd, line, length, MSG_NOSIGNAL);
    hang_up(client);
    return 0;
}

static void accept_one(int listener, tpe_pool *pool) {
    int *client = malloc(sizeof *client);
    if (!client || (*client = accept(listener, NULL, NULL)) < 0) {
        free(client);
        return;
    }
    tpe_task task = {.run = serve, .arg = client, .dispose = turn_away};
    /* After an error the task is still ours. */
    if (tpe_execute_timed(pool, &task, TPE_MILLISECONDS(50)) != 0)
        turn_away(client);
}

static void check(bool fine, const char *what) {
    if (!fine) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static int listen_on(uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    check(listener >= 0 &&
              setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(listener, (struct sockaddr *)&address, size) == 0 &&
              listen(listener, SOMAXCONN) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0,
          "listen");
    printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}

/* Workers block these signals by themselves, so this thread alone has to. */
static int watch_stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int watcher = signalfd(-1, &signals, 0);
    check(watcher >= 0, "signalfd");
    return watcher;
}

static void accept_until_stopped(uint16_t port, tpe_pool *pool) {
    int stop = watch_stop_signals(), listener = listen_on(port);
    struct pollfd watched[] = {{.fd = stop, .events = POLLIN}, {.fd = listener, .events = POLLIN}};
    while ((poll(watched, 2, -1) > 0 || errno == EINTR) && !watched[0].revents)
        accept_one(listener, pool);
    close(listener);
    puts("stopping");
    fflush(stdout);
}

int main(int argc, char **argv) {
    char *rest = NULL;
    unsigned long port = argc == 2 || argc == 3 ? strtoul(argv[1], &rest, 10) : 0;
    if (!rest || rest == argv[1] || *rest || port > UINT16_MAX) {
        fputs("usage: server PORT [LOAD.csv]\n", stderr);
        return 2;
    }
    FILE *load = argc == 3 ? fopen(argv[2], "w") : NULL;
    check(load || argc == 2, argv[2]);

    tpe_pool *pool;
    int error = tpe_create(&pool, &(tpe_config){.core = WORKERS,
                                                .max = WORKERS,
                                                .queue = TPE_QUEUE_ARRAY,
                                                .capacity = CAPACITY,
                                                .load_log = load});
    if (error) {
        fprintf(stderr, "%s\n", tpe_strerror(error));
        return EXIT_FAILURE;
    }
    accept_until_stopped((uint16_t)port, pool);

    tpe_shutdown(pool);
    if (tpe_await_termination(pool, TPE_SECONDS(GRACE_SECONDS)) != 0)
        tpe_shutdown_now(pool, NULL); /* interrupts the running, and turns the queued away */
    tpe_destroy(pool);
    check(!load || (!ferror(load) && fclose(load) == 0), argv[2]);
    return EXIT_SUCCESS;
}
