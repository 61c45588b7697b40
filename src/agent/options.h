/*
 * The agent's options. They do not change after loading, so any thread reads them with no lock. Their texts last for
 * good.
 */
#pragma once

#include "base/error.h"
#include "jdwp/peers.h"

struct options {
    const char *transport;
    const char *address;
    const char *allow;
    const char *peer;
    const char *launch;
    const char *on_throw;
    const char *log;
    const char *class_log;
    const char *patch;
    const char *system;
    int timeout_ms;
    bool server;
    bool suspend;
    bool quiet;
    bool optional;
    bool on_uncaught;
    bool on_jcmd;
    bool include_virtual_threads;
    bool early;
    bool debug_system;
    bool fast;
    bool standby;
    bool help;
    struct jdwp_peers peers;
};

extern struct options options;

/* `text` may be NULL. */
struct error *options_parse(const char *text);
void options_print_help(void);

/* Takes a class name in dotted form. */
bool options_is_system_class(const char *class_name);
