#include "dap/requests/terminal.h"

#include "base/cstring.h"
#include "debugger/launch/private_socket.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TIMEOUT_MS = 30000
};

/*
 * The JVM stays our child. This names the terminal, learns the JVM's id, passes Ctrl-C on to it, and keeps the shell
 * from reading until we let go.
 */
static const char STAND_IN[] = "exec 3<\"${0%/*}/hold\"\n"
                               "trap '' INT TSTP\n"
                               "tty >\"${0%/*}/tty\"\n"
                               "read jvm <&3 || exit 0\n"
                               "trap 'kill -INT -$jvm; again=1' INT\n"
                               "while again=; read nothing <&3; [ \"$again\" ]; do :; done\n";

/* It is a file, since the editor shows the command that it runs. */
static bool write_stand_in(const char *path) {
    FILE *file = fopen(path, "wxe");
    bool is_written = file && fputs(STAND_IN, file) >= 0;
    return file && !fclose(file) && is_written;
}

static void request_terminal(struct dap_session *session, const char *kind, const char *script) {
    json_object *arguments = json_object_new_object(), *words = dap_put_array(arguments, "args");
    const char *command[] = {"/bin/sh", script};
    for (size_t i = 0; i < COUNT_OF(command); i++)
        dap_put_text(words, NULL, command[i]);
    dap_put_text(arguments, "kind", kind);
    dap_put_text(arguments, "title", "jloupe");
    dap_put_text(arguments, "cwd", session->folder ? session->folder : "");
    dap_send_request(&session->outbox, "runInTerminal", arguments);
}

static int open_fifo(const char *path) {
    return mkfifo(path, S_IRUSR | S_IWUSR) ? -1 : open(path, O_RDWR | O_CLOEXEC);
}

static struct error *await_device(struct dap_call *call, int answers, const char **device) {
    struct pollfd waits[] = {{answers, POLLIN, 0}, {call->session->interrupt, POLLIN, 0}};
    char name[PATH_MAX] = "";
    if (poll(waits, COUNT_OF(waits), TIMEOUT_MS) <= 0 || !waits[0].revents ||
        read(answers, name, sizeof name - 1) <= 0 || *name != '/')
        return error_new(ERROR_FAILED, "the editor has not opened a terminal; set `console` to internalConsole");
    *device = arena_copy_text(&call->arena, name, strcspn(name, "\n"));
    return NULL;
}

static struct error *borrow_terminal(struct dap_call *call, const char *kind, const char *folder, const char **device) {
    struct dap_session *session = call->session;
    const char *answer = arena_printf(&call->arena, "%s/tty", folder);
    const char *hold = arena_printf(&call->arena, "%s/hold", folder);
    const char *script = arena_printf(&call->arena, "%s/terminal", folder);
    int answers = open_fifo(answer);
    session->terminal_hold = open_fifo(hold);
    struct error *error = answers < 0 || session->terminal_hold < 0 || !write_stand_in(script)
                              ? error_from_errno("cannot make files in %s", folder)
                              : NULL;
    if (!error) {
        request_terminal(session, kind, script);
        error = await_device(call, answers, device);
    }
    if (answers >= 0)
        close(answers);
    unlink(answer);
    unlink(hold);
    unlink(script);
    return error;
}

struct error *dap_open_terminal(struct dap_call *call, const char **device) {
    const char *console = dap_text(call, call->arguments, "console");
    TRY(dap_check(call));
    if (!console || string_equals(console, "internalConsole"))
        return NULL;
    bool is_external = string_equals(console, "externalTerminal");
    if (!is_external && !string_equals(console, "integratedTerminal"))
        return error_new(ERROR_USAGE, "`console` must be internalConsole, integratedTerminal or externalTerminal");
    if (!call->session->has_terminals) {
        dap_send_line(&call->session->outbox, "console", "This editor offers no terminal, so the input is empty.");
        return NULL;
    }
    struct private_socket place = {.socket = -1};
    struct error *error = private_socket_open(&place);
    if (!error)
        error = borrow_terminal(call, is_external ? "external" : "integrated", place.folder, device);
    private_socket_close(&place);
    return error;
}

void dap_tell_terminal(struct dap_session *session) {
    if (session->terminal_hold >= 0 && dprintf(session->terminal_hold, "%d\n", session->jvm->pid) < 0)
        dap_send_line(&session->outbox, "console", "Warning: Ctrl-C in the terminal will not reach the program");
}
