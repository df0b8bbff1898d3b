#include "executor/threads/activity.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Reaches past a thread's name in `stat`, which may hold anything. */
enum { TEXT_SIZE = 64 };

/* Leaves the text empty if the file cannot be read. */
static void read_start(pid_t thread, const char *name, char text[TEXT_SIZE]) {
    (void)snprintf(text, TEXT_SIZE, "/proc/self/task/%d/%s", (int)thread, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

/* `wchan` names the kernel function that a thread sleeps in, and is otherwise 0. */
static tpe_activity activity_by_wait_channel(pid_t thread) {
    char text[TEXT_SIZE];
    read_start(thread, "wchan", text);
    if (text[0] && text[0] != '0')
        return strstr(text, "futex") ? TPE_PARKED : TPE_BLOCKED;
    read_start(thread, "stat", text);
    const char *name_end = strrchr(text, ')');
    if (!name_end || !name_end[1])
        return TPE_UNSEEN;
    return name_end[2] == 'R' ? TPE_RUNNABLE : TPE_BLOCKED;
}

/* A 32-bit system has either call, or both. */
static bool is_futex_call(long number) {
    bool is_futex = false;
#ifdef SYS_futex
    is_futex |= number == SYS_futex;
#endif
#ifdef SYS_futex_time64
    is_futex |= number == SYS_futex_time64;
#endif
    return is_futex;
}

/* `syscall` holds "running", or the call's number and then its arguments. It is cheaper and tells
 * more than the other files, but only they stay readable after a process drops its privileges. */
tpe_activity tpe_activity_of(pid_t thread, uintptr_t *futex) {
    char text[TEXT_SIZE], *arguments = NULL;
    *futex = 0;
    read_start(thread, "syscall", text);
    if (!text[0])
        return activity_by_wait_channel(thread);
    if (text[0] == 'r')
        return TPE_RUNNABLE;
    if (!is_futex_call(strtol(text, &arguments, 10)))
        return TPE_BLOCKED;
    *futex = strtoul(arguments, NULL, 16);
    return TPE_PARKED;
}
