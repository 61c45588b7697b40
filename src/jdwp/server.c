#include "jdwp/server.h"

enum {
    KEPT_REPLY_CAPACITY = 1 << 20
};

/* Returns whether to go on. */
static bool answer(struct jdwp_link *link, const struct jdwp_backend *backend, const struct jdwp_packet *packet,
                   struct buffer *reply) {
    struct arena arena = {0};
    struct jdwp_call call = {
        .id = packet->id, .command = packet->command, .in = packet->body, .out = reply, .arena = &arena};
    jdwp_begin_reply(reply, call.id, JDWP_ERROR_NONE);
    enum jdwp_error error = backend->execute(backend->context, &call);
    arena_free(&arena);
    if (call.replies_later)
        return true;
    if (call.in.failed)
        error = JDWP_ERROR_ILLEGAL_ARGUMENT;
    else if (reply->length > INT32_MAX)
        error = JDWP_ERROR_OUT_OF_MEMORY;
    if (error)
        jdwp_begin_reply(reply, call.id, error);
    jdwp_finish(reply);
    return link->send(link, reply) && !call.hangs_up;
}

enum jdwp_receipt jdwp_serve(struct jdwp_link *link, const struct jdwp_backend *backend) {
    struct buffer reply = {0};
    struct jdwp_packet packet;
    enum jdwp_receipt receipt;
    while ((receipt = link->receive(link, &packet)) == JDWP_RECEIVED) {
        if (packet.is_reply)
            continue;
        if (backend->begin)
            backend->begin(backend->context);
        bool goes_on = answer(link, backend, &packet, &reply);
        if (backend->end)
            backend->end(backend->context);
        if (reply.capacity > KEPT_REPLY_CAPACITY)
            buffer_free(&reply);
        if (!goes_on) {
            receipt = JDWP_CLOSED;
            break;
        }
    }
    buffer_free(&reply);
    return receipt;
}
