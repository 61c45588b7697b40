/* Commands in the debug console, for what the protocol has no request for, and so an editor no button. */
#include "dap/session.h"
#include "debugger/threads.h"

static struct error *redefine(struct dap_call *call, const char *path, const char **answer) {
    return dap_hot_swap(call, (struct debugger_names){&path, *path != '\0'}, answer);
}

static struct error *show_thread(struct dap_call *call, const char *name, const char **answer) {
    struct dap_session *session = call->session;
    uint64_t id;
    struct debugger_thread thread;
    if (!*name)
        return error_new(ERROR_USAGE, "/thread needs a thread's name or number");
    TRY(debugger_find_thread(session->debugger, name, &id));
    TRY(debugger_describe_thread(session->debugger, id, &call->arena, &thread));
    json_object *body = json_object_new_object();
    dap_put_text(body, "reason", "started");
    dap_put_integer(body, "threadId", references_thread_number(&session->references, id));
    dap_send_event(&session->outbox, "thread", body);
    dap_invalidate(session);
    *answer = arena_printf(&call->arena, "Thread %s is %s, and now in the list", name, thread.state);
    return NULL;
}

static const struct {
    const char *name;
    struct error *(*run)(struct dap_call *call, const char *argument, const char **answer);
} commands[] = {{"/redefine", redefine}, {"/thread", show_thread}};

struct error *dap_run_console_command(struct dap_call *call, const char *line, const char **answer) {
    size_t length = strcspn(line, " ");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strlen(commands[i].name) == length && !strncmp(commands[i].name, line, length))
            return commands[i].run(call, line + length + strspn(line + length, " "), answer);
    return error_new(ERROR_USAGE,
                     "the console's commands are /instances CLASS, /redefine [FILE|DIR] and /thread NAME|NUMBER");
}
