/*
 * A request while it is served, and reading its arguments. What is read is the client's, so it is untrusted, and it is
 * valid until the response is out.
 */
#pragma once

#include "base/arena.h"
#include "dap/protocol/outbox.h"
#include "debugger/debugger.h"

struct dap_call {
    struct dap_session *session;
    json_object *arguments; /* May be NULL. */
    json_object *body;      /* Of the response. */
    struct arena arena;     /* Freed after the response. */
    struct error *fault;
};

/*
 * These read a member of `object`, which may be NULL. One that is missing or null gives the fallback, or NULL. So does
 * one of the wrong type, which also leaves a fault: call dap_check() after the reads and before acting on them.
 */
const char *dap_text(struct dap_call *call, json_object *object, const char *key);
/* Takes digits in a string too, which is what an editor's variables expand to. It is from 0 to INT32_MAX. */
int dap_integer(struct dap_call *call, json_object *object, const char *key, int fallback);
bool dap_boolean(struct dap_call *call, json_object *object, const char *key, bool fallback);
json_object *dap_object(struct dap_call *call, json_object *object, const char *key);
/* An array of strings, which is empty if it is missing. A NULL follows the items. */
struct debugger_names dap_texts(struct dap_call *call, json_object *object, const char *key);

struct dap_objects {
    json_object **items;
    size_t count;
};

struct dap_objects dap_objects(struct dap_call *call, json_object *object, const char *key);

/* Leaves a fault if the member is missing. Gives the key. */
const char *dap_required(struct dap_call *call, json_object *object, const char *key);
/* A string that the request must have. It is empty after a fault. */
const char *dap_required_text(struct dap_call *call, json_object *object, const char *key);
/* Hands over the first fault. */
struct error *dap_check(struct dap_call *call) MUST_USE;

/* In the call's arena. */
const char *dap_join(struct dap_call *call, struct debugger_names names, const char *separator);
