/* What to launch. All that it points to stays the caller's. */
#pragma once

#include <stdbool.h>

struct launch_options {
    const char *const *command;     /* `java ARGS`, ended by NULL. A wrapper such as `nice` may come before `java`. */
    const char *folder;             /* Where it runs. NULL for ours. */
    const char *const *environment; /* Changes to ours, ended by NULL: NAME=VALUE sets and NAME unsets. May be NULL. */
    bool inherits_input;            /* Otherwise it reads /dev/null. */
    bool pipes_output;              /* Otherwise it writes where we do. */
};
