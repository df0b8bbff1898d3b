#include "executor/tasks/task.h"

#include "executor/tasks/future.h"

#include <stdlib.h>

tpe_future *tpe_task_future(const tpe_task *task) {
    return task ? tpe_future_of(task) : NULL;
}

void *tpe_task_arg(const tpe_task *task) {
    if (!task)
        return NULL;
    const tpe_future *future = tpe_future_of(task);
    return future ? future->arg : task->arg;
}

void tpe_task_dispose(const tpe_task *task) {
    if (task && task->dispose)
        task->dispose(task->arg);
}

void tpe_task_hand_back(const tpe_task *task) {
    tpe_future *future = tpe_future_of(task);
    if (future)
        tpe_future_hand_back(future);
}

bool tpe_task_list_append(tpe_task_list *list, const tpe_task *task) {
    size_t count = list->count;
    if ((count & (count - 1)) == 0) { /* the array is full at each power of two */
        tpe_task *tasks = realloc(list->tasks, (count ? 2 * count : 1) * sizeof *tasks);
        if (!tasks)
            return false;
        list->tasks = tasks;
    }
    list->tasks[list->count++] = *task;
    return true;
}

void tpe_task_list_dispose(tpe_task_list *list) {
    for (size_t i = 0; i < list->count; i++)
        tpe_task_dispose(&list->tasks[i]);
    free(list->tasks);
    *list = (tpe_task_list){0};
}
