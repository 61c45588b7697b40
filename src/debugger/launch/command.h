/*
 * The command line and environment of a JVM that is to run our agent. This starts nothing. The lists point into the
 * options, which must outlive them.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "debugger/launch/options.h"

/* A zeroed struct is empty. Both lists end with NULL. */
struct launch_command {
    VECTOR(const char *) arguments;
    VECTOR(const char *) environment;
    bool is_wrapper; /* It does not name `java`, so the environment takes the agent to each JVM below it. */
    struct arena arena;
};

/* The agent will connect to `address`. */
struct error *launch_command_build(struct launch_command *command, const struct launch_options *options,
                                   const char *address);
void launch_command_free(struct launch_command *command);

/* If this option of a JVM loads our agent or the JDK's, the agent's options. Otherwise NULL. */
const char *launch_agent_options(const char *argument);
