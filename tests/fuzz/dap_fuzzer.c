/* Cuts the input into messages, all at once and in pieces, and reads each message's arguments in every way. */
#include "dap/protocol/call.h"
#include "dap/protocol/framing.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever a request's text is, a reply that quotes it must be one message of valid JSON. */
static void check_echo(const char *text) {
    json_object *reply = json_object_new_object(), *again;
    dap_put_text(reply, "text", text);
    struct dap_stream stream = {0};
    struct dap_frame frame;
    dap_frame_write(&stream.bytes, reply);
    if (dap_stream_next(&stream, &frame) || !frame.body || dap_stream_is_inside_message(&stream) ||
        dap_frame_parse(frame, &again))
        abort();
    json_object_put(again);
    json_object_put(reply);
    buffer_free(&stream.bytes);
}

static void read_arguments(struct dap_frame frame) {
    json_object *message;
    error_free(dap_frame_parse(frame, &message));
    struct dap_call call = {0};
    check_echo(dap_required_text(&call, message, "command"));
    if (dap_integer(&call, message, "seq", 0) < 0)
        abort();
    json_object *arguments = dap_object(&call, message, "arguments");
    dap_boolean(&call, arguments, "noDebug", false);
    check_echo(dap_join(&call, dap_texts(&call, arguments, "args"), " "));
    struct dap_objects items = dap_objects(&call, arguments, "breakpoints");
    for (size_t i = 0; i < items.count; i++)
        dap_integer(&call, items.items[i], "line", 0);
    error_free(dap_check(&call));
    arena_free(&call.arena);
    json_object_put(message);
}

static struct buffer cut(const uint8_t *data, size_t size, size_t piece, bool reads_arguments) {
    struct dap_stream stream = {0};
    struct buffer found = {0};
    struct error *error = NULL;
    for (size_t done = 0; done < size && !error; done += piece) {
        buffer_append(&stream.bytes, data + done, MIN_OF(piece, size - done));
        for (struct dap_frame frame; !(error = dap_stream_next(&stream, &frame)) && frame.body;) {
            buffer_printf(&found, "%zu:", frame.size);
            buffer_append(&found, frame.body, frame.size);
            if (reads_arguments)
                read_arguments(frame);
        }
    }
    buffer_add_string(&found, error ? error->message : dap_stream_is_inside_message(&stream) ? "inside" : "whole");
    error_free(error);
    buffer_free(&stream.bytes);
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct buffer whole = cut(data, size, size, true), pieces = cut(data, size, size % 7 + 1, false);
    if (whole.length != pieces.length || memcmp(buffer_string(&whole), buffer_string(&pieces), whole.length) != 0)
        abort();
    buffer_free(&whole);
    buffer_free(&pieces);
    return 0;
}
