/* Sends the input down a real link into the server loop, to a back end that decodes each body in every way. */
#include "jdwp/request.h"
#include "jdwp/server.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_request_round_trip(struct jdwp_reader reader, struct arena *arena) {
    struct jdwp_request request, again;
    if (jdwp_read_request(&reader, arena, &request))
        return;
    struct buffer bytes = {0};
    jdwp_write_request(&bytes, &request);
    reader = (struct jdwp_reader){.next = (const uint8_t *)bytes.data, .left = bytes.length};
    if (jdwp_read_request(&reader, arena, &again) || reader.left || again.modifier_count != request.modifier_count)
        abort();
    for (size_t i = 0; i < request.modifier_count; i++)
        if (request.modifiers[i].pattern &&
            !jdwp_pattern_matches(request.modifiers[i].pattern, again.modifiers[i].pattern))
            abort();
    buffer_free(&bytes);
}

static enum jdwp_error execute(void *context UNUSED, struct jdwp_call *call) {
    check_request_round_trip(call->in, call->arena);
    jdwp_write_string(call->out, jdwp_read_string(&call->in, call->arena));
    for (size_t left = jdwp_read_count(&call->in, 1); left; left--)
        jdwp_write_value(call->out, jdwp_read_value(&call->in));
    jdwp_write_location(call->out, jdwp_read_location(&call->in));
    return jdwp_command_name(call->command) ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

static bool check_reply(struct jdwp_link *link UNUSED, const struct buffer *reply) {
    struct jdwp_packet packet;
    if (!jdwp_packet_decode(reply->data, reply->length, &packet) || !packet.is_reply)
        abort();
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || send(ends[0], data, size, MSG_DONTWAIT) < 0)
        abort();
    close(ends[0]);
    struct jdwp_link *link = jdwp_link_over_socket(ends[1], JDWP_COMMAND_LIMIT, -1);
    link->send = check_reply;
    jdwp_serve(link, &(struct jdwp_backend){.execute = execute});
    link->free(link);
    return 0;
}
