/*
 * The server loop: one command at a time, from a link to a back end. It all runs on the caller's thread, and the link
 * stays the caller's.
 */
#pragma once

#include "jdwp/link.h"

struct jdwp_call {
    uint32_t id;
    enum jdwp_command command;
    struct jdwp_reader in;
    struct buffer *out;  /* The reply, its header written. An error drops the rest. */
    struct arena *arena; /* Freed after the reply. */
    bool replies_later;  /* Set by a back end that sends the reply itself. */
    bool hangs_up;       /* Set to end the loop after the reply. */
};

struct jdwp_backend {
    void *context;
    /* A call whose reader has failed gets ILLEGAL_ARGUMENT whatever this returns, so check before changing anything. */
    enum jdwp_error (*execute)(void *context, struct jdwp_call *call);
    /* Run before each command and after its reply is out. Either may be NULL. */
    void (*begin)(void *context);
    void (*end)(void *context);
};

/* Returns why it ended: JDWP_CLOSED also when the back end hung up. */
enum jdwp_receipt jdwp_serve(struct jdwp_link *link, const struct jdwp_backend *backend);
