#include "debugger/session/ask.h"

#include "debugger/link/replies.h"

enum {
    COMMAND_SIZE = 2,
    /* Bytes of questions that are kept for the next stop. */
    WORKING_SET_LIMIT = 16 << 10,
};

/* The command's number and then its body, valid until the next call. */
static const struct buffer *encode(struct debugger *debugger, enum jdwp_command command,
                                   const struct argument *arguments, size_t count) {
    struct buffer *out = &debugger->question;
    out->length = 0;
    jdwp_write_number(out, command, COMMAND_SIZE);
    for (const struct argument *argument = arguments; argument < arguments + count; argument++) {
        if (argument->text)
            jdwp_write_string(out, argument->text);
        else if (argument->bytes)
            buffer_append(out, argument->bytes->data, argument->bytes->length);
        else
            jdwp_write_number(out, argument->number, argument->size);
    }
    return out;
}

static struct reply *send_encoded(struct debugger *debugger, struct cache *cache, const char *bytes, size_t size) {
    enum jdwp_command command = (uint8_t)bytes[0] << 8 | (uint8_t)bytes[1];
    return wire_send(&debugger->wire, cache ? &cache->arena : NULL, command, bytes + COMMAND_SIZE, size - COMMAND_SIZE);
}

static struct reply *ask_encoded(struct debugger *debugger, struct cache *cache, const char *bytes, size_t size) {
    struct interned *entry = intern(&cache->questions, &cache->arena, bytes, size);
    const struct reply *earlier = entry->value;
    /* Such a class may be prepared by now. */
    if (!earlier || earlier->error == JDWP_ERROR_CLASS_NOT_PREPARED)
        entry->value = send_encoded(debugger, cache, bytes, size);
    return entry->value;
}

struct reply *ask(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
                  const struct argument *arguments, size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    return ask_encoded(debugger, cache, question->data, question->length);
}

struct reply *ask_anew(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
                       const struct argument *arguments, size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    return send_encoded(debugger, cache, question->data, question->length);
}

bool was_asked(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
               const struct argument *arguments, size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    return intern(&cache->questions, &cache->arena, question->data, question->length)->value;
}

struct reply *ask_of_object(struct debugger *debugger, enum jdwp_command command, const struct argument *arguments,
                            size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    struct reply *reply = ask_encoded(debugger, &debugger->state, question->data, question->length);
    if (debugger->is_stopped && !reply->is_noted &&
        debugger->working_set.length + question->length < WORKING_SET_LIMIT) {
        reply->is_noted = true;
        jdwp_write_int(&debugger->working_set, (int32_t)question->length);
        buffer_append(&debugger->working_set, question->data, question->length);
    }
    return reply;
}

void ask_again(struct debugger *debugger) {
    struct jdwp_reader questions = {(const uint8_t *)debugger->working_set.data, debugger->working_set.length, false};
    while (questions.left) {
        size_t size = jdwp_read_count(&questions, 1);
        ask_encoded(debugger, &debugger->state, (const char *)jdwp_read_bytes(&questions, size), size);
    }
    debugger->working_set.length = 0;
}

struct error *await(struct debugger *debugger, struct reply *reply, struct jdwp_reader *body) {
    if (body)
        *body = (struct jdwp_reader){.failed = true};
    if (!reply->has_come && debugger->host.may_defer) {
        if (!debugger->last_deferred || reply->id > debugger->last_deferred->id)
            debugger->last_deferred = reply;
        return error_new(ERROR_FAILED, "not read yet");
    }
    TRY(wire_wait(&debugger->wire, reply));
    if (reply->error)
        return reply_explain(reply);
    if (body)
        *body = reply->body;
    return NULL;
}

bool await_if_any(struct debugger *debugger, struct reply *reply, struct jdwp_reader *body) {
    struct error *error = await(debugger, reply, body);
    bool has_come = !error;
    error_free(error); /* The caller can do without, and the next wait tells of a lost link. */
    return has_come;
}

bool await_deferred(struct debugger *debugger) {
    const struct reply *last = debugger->last_deferred;
    debugger->last_deferred = NULL;
    if (last)
        error_free(wire_wait(&debugger->wire, last)); /* The printer's next pass gets it again. */
    return last && last->has_come;
}

void cache_forget(struct cache *cache) {
    interner_free(&cache->questions);
}

void cache_free(struct debugger *debugger, struct cache *cache) {
    debugger->last_deferred = NULL;
    wire_abandon(&debugger->wire, &cache->arena);
    cache_forget(cache);
    arena_free(&cache->arena);
}
