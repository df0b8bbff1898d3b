/* Memory and threads are watched from outside. RLIMIT_AS would count every thread's untouched
 * stack, and RLIMIT_NPROC counts all of a user's processes and does not bind root. */
#include "bench/trial/supervisor.h"

#include "bench/support/error.h"
#include "bench/trial/process_status.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A check takes about 30 us of one CPU, so this period disturbs a trial by about 0.1%. */
enum { CHECK_PERIOD_MS = 25, CHECKS_PER_TICK = 20 };

enum { ANSWER_FD = 3 };

#define SUPERVISOR_DIED (SIGRTMIN + 1)

static void kill_own_group(int signal_number) {
    (void)signal_number;
    kill(0, SIGKILL);
}

void supervised_begin(void) {
    signal(SUPERVISOR_DIED, kill_own_group);
    fcntl(ANSWER_FD, F_SETFD, FD_CLOEXEC);
    /* If memory runs out between two checks, the kernel should pick the trial. */
    g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0,
                             NULL);
}

bool supervised_answer(const char *text) {
    return dprintf(ANSWER_FD, "%s", text) >= 0;
}

/* The answer is JSON, which may start with white space. */
void supervised_progress(void) {
    supervised_answer(" ");
}

/* Runs between fork and exec. */
static void prepare_child(void *supervisor) {
    setpgid(0, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    prctl(PR_SET_PDEATHSIG, SUPERVISOR_DIED);
    /* The supervisor may have died before the request above. */
    if (getppid() != *(pid_t *)supervisor)
        _exit(STATUS_FAILED);
    /* A sweep over a crashing task would otherwise leave a core file for every trial. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* Sets outcome->end if the child has passed a limit. */
static bool within_limits(pid_t child, const process_limits *limits, int64_t elapsed_ns,
                          process_outcome *outcome) {
    process_status now = process_status_of(child);
    if (now.peak_resident_bytes > limits->memory_bytes)
        outcome->end = PROCESS_OVER_MEMORY;
    else if (now.threads > limits->threads)
        outcome->end = PROCESS_OVER_THREADS;
    else if (elapsed_ns > limits->time_ns)
        outcome->end = PROCESS_OVER_TIME;
    return outcome->end == PROCESS_EXITED;
}

/* Leaves the child a zombie, so that its number still names its group when that is killed. */
static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void watch(pid_t child, int answer_fd, const process_order *order, GString *answer,
                  process_outcome *outcome) {
    struct pollfd pipe_end = {.fd = answer_fd, .events = POLLIN};
    int64_t started_us = g_get_monotonic_time();
    process_limits limits = order->limits;
    for (unsigned checks = 1;; checks++) {
        /* Once the pipe has closed, the exit is a moment away. */
        if (poll(&pipe_end, 1, pipe_end.fd < 0 ? 1 : CHECK_PERIOD_MS) > 0) {
            char block[16384];
            ssize_t length = read(answer_fd, block, sizeof block);
            if (length > 0) {
                g_string_append_len(answer, block, length);
                int64_t heard_ns = (g_get_monotonic_time() - started_us) * 1000;
                if (limits.grace_ns > 0)
                    limits.time_ns = MAX(limits.time_ns, heard_ns + limits.grace_ns);
                continue;
            }
            pipe_end.fd = -1;
        }
        bool unread = pipe_end.fd >= 0;
        if (has_ended(child) && !(unread && poll(&pipe_end, 1, 0) > 0))
            return;
        int64_t elapsed_ns = (g_get_monotonic_time() - started_us) * 1000;
        if (!within_limits(child, &limits, elapsed_ns, outcome))
            return;
        if (order->tick && checks % CHECKS_PER_TICK == 0)
            order->tick(order->tick_context);
    }
}

bool supervise(const process_order *order, process_outcome *outcome, GError **error) {
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    /* An inherited SIG_IGN would have the kernel discard the child's exit status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t supervisor = getpid(), child = 0;
    const int ours[] = {ends[1], order->input}, theirs[] = {ANSWER_FD, SUPERVISED_INPUT_FD};
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)order->argv, (const char *const *)order->environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, prepare_child, &supervisor, -1, -1,
        -1, ours, theirs, order->input < 0 ? 1 : 2, &child, NULL, NULL, NULL, error);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        g_prefix_error(error, "cannot start a trial's process: ");
        return false;
    }

    *outcome = (process_outcome){.end = PROCESS_EXITED};
    GString *answer = g_string_new(NULL);
    watch(child, ends[0], order, answer, outcome);
    close(ends[0]);
    outcome->answer = g_string_free(answer, FALSE);

    kill(-child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (outcome->end == PROCESS_EXITED && WIFSIGNALED(status))
        outcome->end = PROCESS_SIGNALLED;
    outcome->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}
