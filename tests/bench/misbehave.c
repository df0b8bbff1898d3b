/* A plug-in whose argument says how it goes wrong. */
#include <poolbench_plugin.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void wait_for_ever(void) {
    for (;;)
        pause();
}

static void hog_memory(void) {
    for (int megabytes = 0; megabytes < 1024; megabytes++) {
        (void)!mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        usleep(200);
    }
    wait_for_ever();
}

const char *poolbench_setup(const char *argument, void **state) {
    *state = (void *)argument;
    if (strcmp(argument, "chatter") == 0)
        puts("chatter from the plug-in");
    if (strcmp(argument, "remove-log") == 0)
        unlink("log.csv");
    /* Both processes then hold stderr open, so its end shows that neither is left. */
    if (strcmp(argument, "fork-and-hang") == 0) {
        if (fork() == 0)
            (void)!write(STDERR_FILENO, "hanging\n", 8);
        wait_for_ever();
    }
    return NULL;
}

int poolbench_task(void *state, uint64_t number) {
    (void)number;
    if (strcmp(state, "crash") == 0)
        abort();
    if (strcmp(state, "exit") == 0)
        _exit(0);
    if (strcmp(state, "hang") == 0)
        wait_for_ever();
    if (strcmp(state, "dawdle") == 0)
        usleep(300000);
    if (strcmp(state, "hog") == 0)
        hog_memory();
    return 0;
}
