/* The state of a session, and what its files do for each other. All but the outbox belongs to one thread. */
#pragma once

#include "dap/dap.h"
#include "dap/program_output.h"
#include "dap/protocol/call.h"
#include "dap/references.h"
#include "debugger/breakpoints.h"

#include <time.h>

/* A breakpoint of the debugger's, and the set that a request replaces as a whole: a file's, or all of one kind. */
struct owned_breakpoint {
    const char *set;
    int id;
    int known_as; /* The client has one id for all classes of an exception filter. */
};

struct dap_session {
    struct dap_outbox outbox;
    struct dap_core_opener core_opener;
    int interrupt;
    struct arena arena;

    int first_line, first_column; /* How the client counts: from 0 or 1. */
    bool takes_invalidated_event;
    bool has_terminals;
    int terminal_hold; /* Or -1. Closing it gives the program's terminal back to the editor. */

    struct debugger *debugger; /* NULL before the start and after the end. */
    bool has_started;
    const char *folder; /* The setting cwd, or NULL. */
    struct launched *jvm;
    struct program_output *program_output;
    void *core_server;
    struct sources *sources;
    struct references references;
    VECTOR(struct owned_breakpoint) breakpoints;

    bool is_configured;
    bool ignores_breakpoints;
    bool stops_alone; /* The setting `suspend`: what a breakpoint without a mode does. */
    bool stops_on_entry;
    int entry_breakpoint;
    bool is_restarting_frame;
    bool is_terminating; /* Until the user asks for a stop again. */
    uint64_t thread_to_pause;
    struct debugger_event stop; /* The current one, with its text in the stop's arena. */

    VECTOR(const char *) class_folders;
    struct timespec last_swap;
};

typedef struct error *dap_handler(struct dap_call *call);

dap_handler dap_initialize, dap_launch, dap_attach, dap_configuration_done, dap_terminate, dap_disconnect;
dap_handler dap_set_breakpoints, dap_set_function_breakpoints, dap_set_exception_breakpoints;
dap_handler dap_breakpoint_locations, dap_data_breakpoint_info, dap_set_data_breakpoints;
dap_handler dap_continue, dap_next, dap_step_in, dap_step_in_targets, dap_step_out, dap_pause, dap_restart_frame;
dap_handler dap_threads, dap_stack_trace, dap_source, dap_exception_info;
dap_handler dap_scopes, dap_variables, dap_set_variable;
dap_handler dap_evaluate, dap_set_expression, dap_completions, dap_redefine_classes;

/* Against the session's folder, in its arena. */
const char *dap_resolve_path(struct dap_session *session, const char *path);

/* The thread that the request's threadId names, which also checks what was read before. */
struct error *dap_thread_argument(struct dap_call *call, uint64_t *thread);
/* The frame that its frameId names, likewise. With none, the frame's thread is 0. */
struct error *dap_frame_argument(struct dap_call *call, struct debugger_frame *frame);
/* The member that its variablesReference and name stand for, likewise. */
struct error *dap_member_arguments(struct dap_call *call, struct handle **container,
                                   const struct debugger_variable **member);

/* Adds `source` and `line`, where they are known. False if no file is found. */
bool dap_put_place(struct dap_session *session, json_object *parent, const struct debugger_place *place);
/* Adds the text under `key`, the type, and a handle for the children. The value must be in the stop's arena. */
void dap_put_value(struct dap_session *session, json_object *parent, const char *key, struct handle value);
/* For a result whose text must be the value alone. */
void dap_send_remark(struct dap_session *session, const struct debugger_variable *result);
/* A listed member as it is now: a call or an assignment may have moved a collection's elements. */
struct error *dap_refresh_member(struct dap_session *session, struct handle *parent, const struct listed_member *listed,
                                 const struct debugger_variable **member);
struct error *dap_read_object(struct dap_session *session, uint64_t object, struct arena *arena,
                              struct debugger_variable *variable);

struct wanted_breakpoint {
    struct breakpoint_spec spec;
    const char *refusal; /* Set beforehand for one that is not to be tried, and afterwards for one that failed. */
    int id;
};

/* Makes a set hold just these. One that it has already keeps its id and its count of hits. */
struct error *dap_replace_breakpoints(struct dap_call *call, const char *set, struct wanted_breakpoint *wanted,
                                      size_t count);
/* NULL for one that the client has not set. */
struct owned_breakpoint *dap_find_breakpoint(struct dap_session *session, int id);
/* Fills a Breakpoint, of which `wanted` needs only its id or its refusal. */
void dap_describe_breakpoint(struct dap_session *session, json_object *parent, const struct wanted_breakpoint *wanted);

/* Tells the client of one thing that has happened in the JVM. False if nothing has. */
bool dap_forward_event(struct dap_session *session);
/* Tells it of the current stop, or goes on from a start at which it does not want one. */
void dap_announce_stop(struct dap_session *session);
/* Asks it to fetch its threads, stacks and variables again. */
void dap_invalidate(struct dap_session *session);
/* Frees the debugger and all that it was connected to. A launched JVM that is not released ends. */
void dap_release_target(struct dap_session *session);
/* Gives a launched JVM that is ending the time to do so. */
void dap_await_exit(struct dap_session *session);
/* Releases the target, and tells the client. `end` is NULL if it asked. */
void dap_end_session(struct dap_session *session, const struct debugger_event *end);
/* Detaches from the JVM or ends it. */
struct error *dap_leave(struct dap_session *session, bool terminates);

/* With no paths, it takes the class files in classPaths that have changed. Adds changedClasses to the response. */
struct error *dap_hot_swap(struct dap_call *call, struct debugger_names paths, const char **summary);
/* Serves a line of the debug console that starts with a slash. */
struct error *dap_run_console_command(struct dap_call *call, const char *line, const char **answer);
