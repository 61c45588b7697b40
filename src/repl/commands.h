/*
 * The commands. Each gets what follows its name, without blanks at either end. It shows its results itself, and returns
 * its error for the loop to show.
 */
#pragma once

#include "repl/state.h"
#include "repl/tokens.h"

typedef struct error *command_function(struct repl *repl, const char *line);

enum completion {
    COMPLETE_NOTHING,
    COMPLETE_COMMAND,
    COMPLETE_PLACE,
    COMPLETE_FIELD,
    COMPLETE_EXPRESSION,
    COMPLETE_PATH,
};

struct repl_command {
    const char *name;
    const char *aliases;   /* Joined by blanks. */
    const char *arguments; /* They are required unless this is empty or starts with a bracket. */
    command_function *run;
    const char *summary;
    const char *details; /* Or NULL. */
    enum completion completion;
    bool repeats; /* At an empty line. */
};

/* Ended by one without a name. */
extern const struct repl_command repl_commands[];

/* By its name, an alias, or a beginning that only it has. */
struct error *command_find(const char *name, const struct repl_command **command) MUST_USE;
/* Each name replaces the text from `*start` on. */
struct debugger_names repl_complete(struct repl *repl, const char *text, size_t *start);

/* Once. Expressions need the sources too, for their imports. */
void repl_guess_sources(struct repl *repl);

/* Fills in the kind, the target and the line, from any way to name a place. */
struct error *read_place(struct repl *repl, const char *place, struct breakpoint_spec *spec) MUST_USE;

command_function command_break, command_tbreak, command_log, command_watch, command_rwatch, command_awatch,
    command_catch;
command_function command_breakpoints, command_delete, command_enable, command_disable, command_condition, command_hits,
    command_ignore;
command_function command_continue, command_step, command_stepi, command_next, command_finish, command_until,
    command_skip, command_pop, command_return, command_redefine, command_detach, command_kill, command_quit;
command_function command_where, command_up, command_down, command_frame, command_list, command_directory;
command_function command_locals, command_print, command_dump, command_inspect, command_instances, command_set,
    command_display, command_undisplay;
command_function command_threads, command_thread, command_suspend, command_resume, command_locks;
command_function command_restart, command_save, command_source;
command_function command_info, command_help;
