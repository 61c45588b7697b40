/* What to launch. All that it points to stays the caller's. */
#pragma once

#include <stdbool.h>

struct launch_options {
    const char *const *command;     /* `java ARGS`, or a wrapper that starts JVMs. Ended by NULL. */
    const char *folder;             /* Where it runs. NULL for ours. */
    const char *const *environment; /* Changes to ours, ended by NULL: NAME=VALUE sets and NAME unsets. May be NULL. */
    const char *terminal;           /* Or NULL. A device that takes the place of all three standard streams. */
    bool inherits_input;            /* Otherwise it reads /dev/null. */
    bool shares_terminal;           /* It reads what it is given through input.h. */
    bool pipes_output;              /* Otherwise it writes where we do. */
};
