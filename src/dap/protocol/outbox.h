/* Building and sending messages to the client. Any thread may send. */
#pragma once

#include "base/backlog.h"
#include "base/error.h"

#include <json-c/json.h>
#include <pthread.h>
#include <stdbool.h>

struct dap_outbox {
    int output;
    pthread_mutex_t lock;
    int64_t last_seq;
    struct buffer unsent; /* Log messages. Any other message waits until they are out. */
    struct backlog backlog;
};

/* Each adds a member to an object, or with no key an element to an array. A NULL text adds nothing. */
void dap_put_text(json_object *parent, const char *key, const char *text);
void dap_put_integer(json_object *parent, const char *key, int64_t value);
void dap_put_boolean(json_object *parent, const char *key, bool value);
json_object *dap_put_object(json_object *parent, const char *key);
json_object *dap_put_array(json_object *parent, const char *key);

/* These take the body, which may be NULL. A client that is gone is noticed by the end of its input. */
void dap_send_event(struct dap_outbox *outbox, const char *name, json_object *body);
void dap_send_request(struct dap_outbox *outbox, const char *command, json_object *arguments);
void dap_send_response(struct dap_outbox *outbox, int64_t request_seq, const char *command, json_object *body);
/* With `is_shown`, the editor puts the error up by itself. */
void dap_send_failure(struct dap_outbox *outbox, int64_t request_seq, const char *command, const struct error *error,
                      bool is_shown);

/* A line of ours for the debug console. The category is console, or important for what must not be missed. */
void dap_send_line(struct dap_outbox *outbox, const char *category, const char *format, ...) PRINTF_LIKE(3);

/* An output event that never waits for the client, and is dropped if that is too far behind. Takes the body. */
void dap_send_log(struct dap_outbox *outbox, json_object *body);
/* Sends what it can of those. Returns -1, or if some are left, the descriptor that has to become writable. */
int dap_flush_logs(struct dap_outbox *outbox);
