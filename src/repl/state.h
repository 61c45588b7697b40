/* The inside of the command loop, for this folder alone. */
#pragma once

#include "base/vector.h"
#include "repl/repl.h"

struct display {
    int number;
    char *expression;
};

struct repl {
    struct repl_options *options;
    struct debugger *debugger;
    struct arena arena;        /* Of one command. */
    struct terminal *terminal; /* NULL for a script. */
    size_t input_line;
    size_t confirming_line; /* The one on which `kill` goes ahead. */
    size_t failures;
    int source_depth;
    char *repeat; /* What an empty line does at a terminal, or NULL. */

    struct debugger_frame frame; /* The selected one. */
    struct debugger_place last_stop;
    uint64_t last_stop_thread;
    bool has_guessed_sources;
    struct source *listed; /* Where a bare `list` goes on, or NULL. */
    size_t next_listed;
    VECTOR(struct display) displays;
    int last_display;
    char *usually_skipped;
    struct buffer unfinished[2]; /* The last line of the program's output and errors, until it ends. */
    struct buffer typed;         /* While the program ran, and left unread by it. The next commands start with it. */

    const char *fault_expression; /* For the error that the command is about to return. */
    size_t fault_column;

    bool has_more_events;
    bool has_ended; /* The JVM. */
    struct error *loss;
    bool is_done;
};

void repl_show(struct repl *repl, struct result result);
void repl_say(struct repl *repl, const char *format, ...) PRINTF_LIKE(2);

/* Goes on with the session that the options now have. */
void repl_take_debugger(struct repl *repl);
/* Shows the events that have come. Returns whether one was a stop or the end. */
bool repl_show_events(struct repl *repl);
/* Shows events until a stop or the end. At a terminal Ctrl-C pauses the JVM. */
struct error *repl_wait_for_stop(struct repl *repl) MUST_USE;

enum wake_up {
    WOKEN_BY_INPUT,
    WOKEN_BY_INTERRUPT,
    WOKEN_OTHERWISE,
};

/* Waits once: for the JVM, a signal or `input`, which may be -1. */
enum wake_up repl_poll(struct repl *repl, int input);

/* NULL if it is not found. */
const char *repl_source_line(struct repl *repl, const struct debugger_place *place);
/* Of the selected frame. */
struct error *repl_place(struct repl *repl, struct debugger_place *place) MUST_USE;
struct error *repl_check_thread(const struct repl *repl) MUST_USE;
/* Keeps the same frame selected after a call that has timed out. */
void repl_follow_frame(struct repl *repl);
struct error *repl_show_frame(struct repl *repl) MUST_USE;
void repl_show_displays(struct repl *repl);
/* Notes the column of a fault. */
struct error *repl_check_syntax(struct repl *repl, const char *expression) MUST_USE;

/* Runs one line, and shows its error. */
void repl_execute(struct repl *repl, const char *line);
