/* Tasks and lists of them, whether plain or a future's entry. */
#ifndef TPE_TASK_H
#define TPE_TASK_H

#include <tpe.h>

/* Readies a task that has left the queue for its return to the user: a future is cancelled. */
void tpe_task_hand_back(const tpe_task *task);

/* False, and the list is unchanged, if out of memory. Start from a zeroed list. */
bool tpe_task_list_append(tpe_task_list *list, const tpe_task *task);

/* Disposes of every task, and empties the list. */
void tpe_task_list_dispose(tpe_task_list *list);

#endif
