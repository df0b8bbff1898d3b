#include "bench/commands/command.h"

/* X(name) stands for `const command name_command`. */
/* clang-format off */
#define COMMANDS(X) \
    /* measure */ \
    X(run) \
    X(sweep) \
    X(micro) \
    /* model */ \
    X(simulate) \
    X(check) \
    X(tune) \
    /* read results */ \
    X(plot) \
    X(compare) \
    X(merge) \
    /* look around */ \
    X(inspect) \
    X(explain) \
    X(machine) \
    X(list) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const command name##_command;
#define ROW(name) &name##_command,

COMMANDS(DECLARE)
const command *const command_table[] = {COMMANDS(ROW) NULL};
