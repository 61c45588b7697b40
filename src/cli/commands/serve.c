#include "cli/command.h"
#include "jdwp/address.h"
#include "jdwp/listener.h"
#include "postmortem/core_server.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static struct error *parse_peers(const struct invocation *invocation, struct jdwp_peers *peers) {
    const char *allowed = option_value(invocation, "allow");
    peers->remedy = "give serve --peer=any";
    TRY(jdwp_peers_choose_users(peers, "--peer", option_value(invocation, "peer")));
    return allowed ? jdwp_peers_allow(peers, allowed) : NULL;
}

static void tell_of_refusal(void *context UNUSED, const char *reason) {
    report_line("warning: ", reason);
}

static struct error *accept_until_signal(struct core_server *server, struct jdwp_listener *listener, int signals) {
    struct jdwp_accept_options options = {.interrupt = signals, .refused = tell_of_refusal};
    for (;;) {
        int socket;
        TRY(jdwp_listener_accept(listener, options, &socket));
        if (socket < 0)
            return NULL;
        struct error *error = core_server_add(server, socket);
        if (error)
            jdwp_tell_of_refusal(&options, error_new(ERROR_PERMISSION, "%s", error->message));
        error_free(error);
    }
}

static struct error *listen_and_serve(struct invocation *invocation, struct core_server *server,
                                      const struct jdwp_peers *peers, const char *address) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    int signals = signalfd(-1, &endings, SFD_CLOEXEC);
    if (signals < 0)
        return error_from_errno("cannot wait for signals");
    sigprocmask(SIG_BLOCK, &endings, NULL);
    struct jdwp_listener *listener;
    struct error *error = jdwp_listener_open(address, peers, &listener);
    if (!error) {
        buffer_printf(&invocation->output.text, "Listening for transport dt_socket at address: %s\n",
                      jdwp_listener_address(listener));
        output_flush(&invocation->output);
        error = accept_until_signal(server, listener, signals);
        jdwp_listener_close(listener);
    }
    /* A second Ctrl-C need not wait for a search of the heap. */
    struct signalfd_siginfo taken;
    if (!error && read(signals, &taken, sizeof taken) > 0)
        sigprocmask(SIG_UNBLOCK, &endings, NULL);
    close(signals);
    return error;
}

static struct error *run(struct invocation *invocation) {
    const char *address = option_value(invocation, "address") ? option_value(invocation, "address") : "0";
    struct jdwp_peers peers = {0};
    struct jdwp_endpoints endpoints;
    TRY(parse_peers(invocation, &peers));
    TRY(jdwp_address_resolve(address, &endpoints)); /* Before a process is paused for nothing. */
    struct core_server *server;
    TRY(core_server_open((struct core_server_options){.target = invocation->operands[0],
                                                      .sysroot = option_value(invocation, "sysroot"),
                                                      .skip_unmounted = option_value(invocation, "no-unmounted")},
                         &server));
    struct error *error = listen_and_serve(invocation, server, &peers, address);
    invocation->warnings.is_partial |= !core_server_close(server);
    return error;
}

const struct command serve_command = {
    .name = "serve",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = JVM_TARGETS,
    .summary = "Let any Java debugger browse a core or a process, read-only",
    .examples = "  jloupe serve core.4242 --address 127.0.0.1:5005\n"
                "  jdb -attach 127.0.0.1:5005\n",
    .options =
        {
            {"address", "ADDRESS", "listen on PORT, HOST:PORT, *:PORT or unix:PATH; by default a free port on loopback",
             0},
            {"allow", "LIST", "admit only these addresses and subnets, joined by +", 0},
            {"peer", "WHO", "who may connect: 'user' (you and root; the default on loopback) or 'any'", 0},
            {"no-unmounted", NULL, "leave out virtual threads that are not on a carrier thread, to speed up an IDE", 0},
            SYSROOT_OPTION,
        },
    .run = run,
};
