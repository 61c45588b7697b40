#include "base/backlog.h"
#include "base/cstring.h"
#include "base/signals.h"
#include "cli/command.h"
#include "postmortem/core_server.h"
#include "repl/output/output.h"
#include "repl/repl.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_CALL_SECONDS = 5,
    LONGEST_CALL_SECONDS = 86400,
    PIECE_BYTES = 64 << 10,
};

struct debugging {
    struct invocation *invocation;
    struct repl_options repl;
    struct debugger_options options;
    struct core_server *server;
    bool is_json;
    struct backlog backlog;
    size_t input_line;
};

static void write_result(struct debugging *debugging, const struct result *result) {
    struct output *output = &debugging->invocation->output;
    if (debugging->is_json)
        debug_write_json(output, result);
    else
        debug_write_text(output, result, !debugging->repl.is_interactive);
    if (result->groups && result->groups->warning && !debugging->repl.is_interactive)
        warn_partial(&debugging->invocation->warnings, "the list of threads is incomplete");
}

static void tell_of_dropped(struct debugging *debugging) {
    if (!debugging->backlog.dropped)
        return;
    char text[sizeof BACKLOG_WARNING + 20];
    snprintf(text, sizeof text, BACKLOG_WARNING, debugging->backlog.dropped);
    debugging->backlog.dropped = 0;
    write_result(debugging,
                 &(struct result){RESULT_MESSAGE, debugging->repl.debugger, debugging->input_line, .text = text});
}

/* A JVM that runs may be waiting for us, so we must not wait for our reader. */
static int flush(void *context) {
    struct debugging *debugging = context;
    struct output *output = &debugging->invocation->output;
    if (debugger_is_stopped(debugging->repl.debugger) || output->failure)
        output_flush(output);
    else
        output->failure = backlog_write(&debugging->backlog, &output->text);
    if (!output->text.length)
        tell_of_dropped(debugging);
    return output->text.length ? debugging->backlog.descriptor : -1;
}

static void show(void *context, const struct result *result) {
    struct debugging *debugging = context;
    const struct buffer *text = &debugging->invocation->output.text;
    debugging->input_line = result->input_line;
    if (result->kind == RESULT_LOG && backlog_drops(&debugging->backlog, text))
        return;
    tell_of_dropped(debugging);
    write_result(debugging, result);
    if (text->length >= PIECE_BYTES)
        flush(debugging);
}

static void announce(UNUSED void *context, const char *address) {
    report_line("listening for a JVM at ", address);
}

/* The JVM inherits its input from us, so for that moment the file takes the place of ours. */
static struct error *launch_with_input(struct debugging *debugging, struct launch_options *options, const char *path,
                                       int *socket) {
    int input = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (input < 0)
        return error_from_errno("cannot read %s", path);
    int ours = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(input, STDIN_FILENO);
    options->inherits_input = true;
    struct error *error = launch_jvm(options, debugging->repl.interrupt, &debugging->repl.jvm, socket);
    dup2(ours, STDIN_FILENO);
    close(ours);
    close(input);
    return error;
}

static struct error *launch(struct debugging *debugging, int *socket) {
    const struct invocation *invocation = debugging->invocation;
    struct launch_options options = {(const char *const *)invocation->operands, .pipes_output = debugging->is_json};
    const char *input = option_value(invocation, "input");
    options.shares_terminal = !input && debugging->repl.is_interactive;
    return input ? launch_with_input(debugging, &options, input, socket)
                 : launch_jvm(&options, debugging->repl.interrupt, &debugging->repl.jvm, socket);
}

static struct error *relaunch(void *context) {
    struct debugging *debugging = context;
    launched_free(debugging->repl.jvm);
    debugging->repl.jvm = NULL;
    int socket = -1;
    struct debugger *debugger;
    TRY(launch(debugging, &socket));
    TRY(debugger_open(socket, debugging->options, &debugger));
    debugging->repl.debugger = debugger;
    return NULL;
}

static void tell_of_refusal(void *context UNUSED, const char *reason) {
    report_line("warning: ", reason);
}

static struct error *await_jvm(struct debugging *debugging, const char *address, int *socket) {
    struct listen_options options = {address, {.remedy = "give debug --peer=any"}, announce, tell_of_refusal, NULL};
    TRY(jdwp_peers_choose_users(&options.peers, "--peer", option_value(debugging->invocation, "peer")));
    return launch_listen(&options, debugging->repl.interrupt, socket);
}

/* And not a core, which may be marked as executable too. */
static bool is_program(const char *path) {
    Elf64_Ehdr start = {0};
    FILE *file = access(path, X_OK) ? NULL : fopen(path, "re");
    bool is_read = file && fread(&start, 1, sizeof start, file);
    if (file)
        fclose(file);
    return is_read && (!memcmp(&start, "#!", 2) ||
                       (!memcmp(&start, ELFMAG, SELFMAG) && (start.e_type == ET_EXEC || start.e_type == ET_DYN)));
}

static bool names_command(const struct invocation *invocation) {
    if (invocation->operand_count != 1)
        return invocation->operand_count;
    const char *word = invocation->operands[0];
    struct stat status;
    bool is_target = string_is_number(word) || (!stat(word, &status) && !S_ISDIR(status.st_mode));
    return (invocation->has_dashes && !is_target) || is_program(word) || string_equals(path_last_part(word), "java");
}

static struct error *connect_to_target(struct debugging *debugging, int *socket) {
    const struct invocation *invocation = debugging->invocation;
    const char *attach = option_value(invocation, "attach"), *listen = option_value(invocation, "listen");
    int count = invocation->operand_count;
    if (!!attach + !!listen + !!count != 1)
        return error_new(ERROR_USAGE, "debug needs just one of `-- java ARGS`, --attach, --listen and a core");
    if (option_value(invocation, "input") && !names_command(invocation))
        return error_new(ERROR_USAGE, "--input is for a program that jloupe launches");
    if (option_value(invocation, "peer") && !listen)
        return error_new(ERROR_USAGE, "--peer is for --listen; to be admitted by an agent, give that peer=any");
    if (attach)
        return launch_attach(attach, debugging->repl.interrupt, socket);
    if (listen)
        return await_jvm(debugging, listen, socket);
    const char *target = invocation->operands[0];
    if (names_command(invocation))
        return launch(debugging, socket);
    if (string_is_number(target))
        report_line("", "reading a capture, while the process runs on; to control it, use --attach");
    TRY(core_server_open((struct core_server_options){target, .sysroot = option_value(invocation, "sysroot")},
                         &debugging->server));
    return core_server_connect(debugging->server, socket);
}

static struct error *debug(struct debugging *debugging) {
    struct repl_options *repl = &debugging->repl;
    size_t seconds = DEFAULT_CALL_SECONDS;
    TRY(option_number(debugging->invocation, "call-timeout", 1, &seconds));
    const char *source_path = option_value(debugging->invocation, "source-path");
    if (source_path)
        TRY(sources_add_path(repl->sources, source_path));
    TRY(signals_watch(&repl->interrupt));
    int socket = -1;
    TRY(connect_to_target(debugging, &socket));
    repl->relaunch = repl->jvm ? relaunch : NULL;
    debugging->options =
        (struct debugger_options){repl->interrupt, (int)MIN_OF(seconds, LONGEST_CALL_SECONDS) * 1000, false};
    TRY(debugger_open(socket, debugging->options, &repl->debugger));
    backlog_open(&debugging->backlog, STDOUT_FILENO);
    struct error *error = repl_run(repl);
    tell_of_dropped(debugging);
    backlog_close(&debugging->backlog);
    return error;
}

static struct error *run(struct invocation *invocation) {
    struct debugging debugging = {invocation, .is_json = option_value(invocation, "json")};
    debugging.repl = (struct repl_options){.sources = sources_new(),
                                           .is_interactive = isatty(STDIN_FILENO),
                                           .stops_on_error = option_value(invocation, "stop-on-error"),
                                           .show = show,
                                           .flush = flush,
                                           .context = &debugging};
    struct error *error = debug(&debugging);
    /* Killed first, so that it does not run on for a moment once the link has closed. */
    launched_free(debugging.repl.jvm);
    debugger_free(debugging.repl.debugger);
    if (debugging.server && !core_server_close(debugging.server))
        invocation->warnings.is_partial = true;
    sources_free(debugging.repl.sources);
    return error;
}

const struct command debug_command = {
    .name = "debug",
    .operands = "[-- COMMAND | CORE | PID]",
    .most_operands = INT_MAX,
    .summary = "Debug a Java program or a core, at the terminal or by a script",
    .examples = "  jloupe debug -- java -cp classes Main\n"
                "  jloupe debug -- mvn test\n"
                "  jloupe debug --attach localhost:5005\n"
                "  jloupe debug service.core\n"
                "  printf 'break Main.run\\ncontinue\\nlocals\\n' | jloupe debug --json -- java -jar app.jar\n",
    .options = {{"attach", "WHERE", "attach to HOST:PORT, unix:PATH or a process id", 'a'},
                {"listen", "ADDRESS", "wait for a JVM to connect", 0},
                {"peer", "WHO", "whose JVM may connect: 'user' (you and root; the default on loopback) or 'any'", 0},
                {"source-path", "PATH", "look for sources in these folders and jars, separated by colons", 's'},
                {"input", "FILE", "give FILE to the launched program as its standard input", 0},
                {"call-timeout", "SECONDS", "let a call in an expression take this long; 5 by default", 0},
                {"stop-on-error", NULL, "end a script at the first command that fails", 0},
                SYSROOT_OPTION,
                {"json", NULL, "print a line of JSON for each result and event", 0}},
    .run = run,
};
