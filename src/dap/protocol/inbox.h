/*
 * The client's messages. A thread reads them, so that a client that leaves is noticed even while the session waits for
 * a JVM.
 */
#pragma once

#include "base/error.h"

#include <json-c/json.h>
#include <stdbool.h>

struct dap_inbox;

struct dap_received {
    json_object *message; /* If both are NULL, the input has ended. The receiver owns them. */
    struct error *error;
    bool is_last;
};

struct error *dap_inbox_open(int input, struct dap_inbox **opened);
/* Once the last message is taken. A disconnect request is a last one. */
void dap_inbox_close(struct dap_inbox *inbox);

/* Readable while there is a message. */
int dap_inbox_descriptor(const struct dap_inbox *inbox);
struct dap_received dap_inbox_take(struct dap_inbox *inbox);
/* Readable once the client has left and the session has had its time to finish. */
int dap_inbox_interrupt(const struct dap_inbox *inbox);
