#include "dap/dap.h"

#include "cli/command.h"
#include "postmortem/core_server.h"

#include <signal.h>
#include <unistd.h>

static struct error *open_core(struct dap_core core, void **server, int *connected) {
    struct core_server_options options = {
        .target = core.target, .sysroot = core.sysroot, .warn = core.warn, .context = core.context};
    struct core_server *opened;
    TRY(core_server_open(options, &opened));
    *server = opened;
    return core_server_connect(opened, connected);
}

static void close_core(void *server) {
    core_server_close(server);
}

static struct error *run(struct invocation *invocation UNUSED) {
    if (isatty(STDIN_FILENO))
        return error_new(ERROR_USAGE, "dap is for an editor to run; in a terminal, use `jloupe debug`");
    signal(SIGPIPE, SIG_IGN);
    return dap_serve(STDIN_FILENO, STDOUT_FILENO, (struct dap_core_opener){open_core, close_core});
}

const struct command dap_command = {
    .name = "dap",
    .operands = "",
    .summary = "Debug in VS Code, Neovim or Emacs, through the Debug Adapter Protocol",
    .examples = "  jloupe dap\n"
                "  Your editor runs that command. To set up Neovim with nvim-dap and start a session:\n"
                "    require('dap').adapters.jloupe = {type = 'executable', command = 'jloupe', args = {'dap'}}\n"
                "    require('dap').run({type = 'jloupe', request = 'launch', name = 'app', jar = 'app.jar'})\n",
    .run = run,
};
