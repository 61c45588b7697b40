/* Waits for a debugger. Handshakes run side by side, so that no stranger delays one. Not thread safe. */
#pragma once

#include "jdwp/peers.h"

struct jdwp_listener;

/* See address.h. A Unix socket gets mode 0600, and replaces only one that nobody listens on. */
struct error *jdwp_listener_open(const char *address, const struct jdwp_peers *peers, struct jdwp_listener **opened);

/* Makes it wait for a JVM instead, to which a debugger speaks first. */
void jdwp_listener_act_as_debugger(struct jdwp_listener *listener);

/* The port, or unix:PATH. */
const char *jdwp_listener_address(const struct jdwp_listener *listener);

struct jdwp_accept_options {
    int timeout_ms; /* 0 is none. */
    int interrupt;  /* A descriptor that ends the wait by becoming readable, or -1. */
    /* Told of the first peers that the rules turn away, so that a scanner cannot flood a log. May be NULL. */
    void (*refused)(void *context, const char *reason);
    void *context;
};

/* Tells `options.refused` of a refusal from jdwp_peers_check(), within that limit, and frees it. */
void jdwp_tell_of_refusal(const struct jdwp_accept_options *options, struct error *refusal);

/* Gives a socket whose handshake is done, or -1 when interrupted. Fails only by timeout. */
struct error *jdwp_listener_accept(struct jdwp_listener *listener, struct jdwp_accept_options options, int *accepted);

void jdwp_listener_close(struct jdwp_listener *listener);
