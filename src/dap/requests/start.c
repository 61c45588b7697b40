/* The launch and attach requests. */
#include "base/cstring.h"
#include "dap/requests/command_line.h"
#include "dap/requests/terminal.h"
#include "dap/session.h"

#include <unistd.h>

/* What every kind of start takes. */
struct settings {
    struct debugger_names source_paths, class_paths, skipped;
    bool has_skipped;
    const char *suspend;
    int call_timeout_ms;
};

static struct settings read_settings(struct dap_call *call) {
    json_object *arguments = call->arguments;
    const char *folder = dap_text(call, arguments, "cwd");
    call->session->folder = folder ? arena_printf(&call->session->arena, "%s", folder) : NULL;
    return (struct settings){
        .source_paths = dap_texts(call, arguments, "sourcePaths"),
        .class_paths = dap_texts(call, arguments, "classPaths"),
        .skipped = dap_texts(call, arguments, "skipClasses"),
        .has_skipped = json_object_object_get(arguments, "skipClasses"),
        .suspend = dap_text(call, arguments, "suspend"),
        .call_timeout_ms = dap_integer(call, arguments, "callTimeout", 0),
    };
}

const char *dap_resolve_path(struct dap_session *session, const char *path) {
    const char *folder = session->folder;
    return folder && *path != '/' ? arena_printf(&session->arena, "%s/%s", folder, path)
                                  : arena_printf(&session->arena, "%s", path);
}

static void warn(void *outbox, const char *text) {
    dap_send_line(outbox, "console", "Warning: %s", text);
}

static void add_source_path(struct dap_session *session, const char *path) {
    struct error *error = sources_add_path(session->sources, path);
    if (error)
        warn(&session->outbox, error->message);
    error_free(error);
}

static void withdraw_changes(struct dap_session *session) {
    static const char *const withdrawn[] = {"supportsSetVariable", "supportsSetExpression", "supportsRestartFrame",
                                            "supportsDataBreakpoints"};
    json_object *body = json_object_new_object(), *capabilities = dap_put_object(body, "capabilities");
    for (size_t i = 0; i < COUNT_OF(withdrawn); i++)
        dap_put_boolean(capabilities, withdrawn[i], false);
    dap_send_event(&session->outbox, "capabilities", body);
}

static struct error *open_debugger(struct dap_call *call, const struct settings *settings, int socket) {
    struct dap_session *session = call->session;
    struct debugger *debugger;
    struct debugger_options options = {
        .interrupt = session->interrupt, .call_timeout_ms = settings->call_timeout_ms, .limits_round_trips = true};
    TRY(debugger_open(socket, options, &debugger));
    const char *suspend = settings->suspend ? settings->suspend : "all";
    session->stops_alone = string_equals(suspend, "thread");
    struct error *error =
        settings->has_skipped ? debugger_set_skipped(debugger, dap_join(call, settings->skipped, " ")) : NULL;
    if (!error && !session->stops_alone && !string_equals(suspend, "all"))
        error = error_new(ERROR_USAGE, "`suspend` must be all or thread");
    if (error) {
        debugger_free(debugger);
        return error;
    }
    session->debugger = debugger;
    session->has_started = true;
    for (size_t i = 0; i < settings->source_paths.count; i++)
        add_source_path(session, dap_resolve_path(session, settings->source_paths.items[i]));
    add_source_path(session, session->folder ? session->folder : ".");
    for (size_t i = 0; i < settings->class_paths.count; i++) {
        VECTOR_PUSH(&session->class_folders, dap_resolve_path(session, settings->class_paths.items[i]));
        sources_add_class_path(session->sources, NULL, *VECTOR_LAST(&session->class_folders));
    }
    debugger_guess_sources(debugger, session->sources);
    /* The clock that stamps files. */
    clock_gettime(CLOCK_REALTIME_COARSE, &session->last_swap);
    if (debugger_facts(debugger)->is_read_only)
        withdraw_changes(session);
    dap_send_event(&session->outbox, "initialized", NULL);
    return NULL;
}

/* Before main there is no frame for an editor to show, so the entry is main's first line where we know its class. */
static void break_at_entry(struct dap_call *call) {
    const char *main_class = dap_text(call, call->arguments, "mainClass");
    if (!main_class)
        return;
    const char *name = path_last_part(main_class);
    int length = (int)(strlen(name) - (string_ends_with(name, ".java") ? strlen(".java") : 0));
    struct breakpoint_spec spec = {.kind = BREAKPOINT_METHOD,
                                   .target = arena_printf(&call->arena, "%.*s.main", length, name),
                                   .is_temporary = true};
    const struct breakpoint *added;
    struct error *error = debugger_add_breakpoint(call->session->debugger, &spec, &added);
    call->session->entry_breakpoint = error ? 0 : added->id;
    if (error)
        dap_send_line(&call->session->outbox, "console", "Stopping before main, and not in it: %s", error->message);
    error_free(error);
}

static struct error *launch_program(struct dap_call *call, const struct settings *settings) {
    struct dap_session *session = call->session;
    struct launch_options options = {.folder = session->folder, .pipes_output = true};
    session->ignores_breakpoints = dap_boolean(call, call->arguments, "noDebug", false);
    session->stops_on_entry = dap_boolean(call, call->arguments, "stopOnEntry", false) && !session->ignores_breakpoints;
    TRY(dap_read_command_line(call, &options));
    TRY(dap_open_terminal(call, &options.terminal));
    int socket;
    TRY(launch_jvm(&options, session->interrupt, &session->jvm, &socket));
    dap_tell_terminal(session);
    struct error *error = program_output_start(session->jvm, &session->outbox, &session->program_output);
    if (error) {
        close(socket);
        return error;
    }
    TRY(open_debugger(call, settings, socket));
    json_object *process = json_object_new_object();
    dap_put_text(process, "name", options.command[0]);
    dap_put_integer(process, "systemProcessId", session->jvm->pid);
    dap_put_boolean(process, "isLocalProcess", true);
    dap_put_text(process, "startMethod", "launch");
    dap_send_event(&session->outbox, "process", process);
    if (session->stops_on_entry)
        break_at_entry(call);
    return NULL;
}

static struct error *launch_core(struct dap_call *call, const struct settings *settings, const char *target,
                                 const char *sysroot) {
    struct dap_session *session = call->session;
    if (!string_is_number(target))
        target = dap_resolve_path(session, target);
    int socket;
    struct error *error = session->core_opener.open((struct dap_core){target, sysroot, warn, &session->outbox},
                                                    &session->core_server, &socket);
    return error ? error : open_debugger(call, settings, socket);
}

struct error *dap_launch(struct dap_call *call) {
    struct settings settings = read_settings(call);
    const char *core = dap_text(call, call->arguments, "core"), *sysroot = dap_text(call, call->arguments, "sysroot");
    TRY(dap_check(call));
    struct error *error = core ? launch_core(call, &settings, core, sysroot) : launch_program(call, &settings);
    if (error)
        dap_release_target(call->session);
    return error;
}

static void tell_of_listening(void *outbox, const char *address) {
    dap_send_line(outbox, "console", "Waiting for a JVM at address: %s", address);
}

static void tell_of_refusal(void *outbox, const char *reason) {
    dap_send_line(outbox, "console", "%s", reason);
}

static struct error *await_jvm(struct dap_session *session, const char *address, const char *peer, int *socket) {
    struct listen_options options = {address,
                                     {.remedy = "set peer=any in the attach configuration, as \"peer\": \"any\""},
                                     tell_of_listening,
                                     tell_of_refusal,
                                     &session->outbox};
    TRY(jdwp_peers_choose_users(&options.peers, "`peer`", peer));
    return launch_listen(&options, session->interrupt, socket);
}

struct error *dap_attach(struct dap_call *call) {
    struct dap_session *session = call->session;
    json_object *arguments = call->arguments;
    struct settings settings = read_settings(call);
    const char *address = dap_text(call, arguments, "address"), *listen = dap_text(call, arguments, "listen");
    const char *host = dap_text(call, arguments, "hostName"), *peer = dap_text(call, arguments, "peer");
    int port = dap_integer(call, arguments, "port", 0), pid = dap_integer(call, arguments, "processId", 0);
    session->stops_on_entry = dap_boolean(call, arguments, "stopOnEntry", false);
    TRY(dap_check(call));
    if (!!address + !!listen + !!port + !!pid != 1)
        return error_new(ERROR_USAGE, "an attach needs just one of `port`, `address`, `processId` and `listen`");
    if (port)
        address = arena_printf(&call->arena, "%s:%d", host ? host : "", port);
    else if (pid)
        address = arena_printf(&call->arena, "%d", pid);
    else if (address && string_is_number(address))
        address = arena_printf(&call->arena, ":%s", address);
    int socket;
    TRY(listen ? await_jvm(session, listen, peer, &socket) : launch_attach(address, session->interrupt, &socket));
    return open_debugger(call, &settings, socket);
}

struct error *dap_configuration_done(struct dap_call *call) {
    if (call->session->is_configured)
        return error_new(ERROR_USAGE, "the configuration is done already");
    call->session->is_configured = true;
    return NULL;
}
