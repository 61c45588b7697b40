/*
 * Cutting a stream of bytes into messages: headers, an empty line, and as much JSON as Content-Length says. The bytes
 * are untrusted, and their sizes are bounded. Nothing here reads or writes a descriptor.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <json-c/json.h>

/* A zeroed struct is empty. Append what arrives to `bytes`. */
struct dap_stream {
    struct buffer bytes;
    size_t consumed;
};

struct dap_frame {
    const char *body; /* NULL until a whole message has arrived. Valid until the stream is next used. */
    size_t size;
};

/* After an error there is no telling where the next message starts. */
struct error *dap_stream_next(struct dap_stream *stream, struct dap_frame *frame);
bool dap_stream_is_inside_message(const struct dap_stream *stream);

/* Gives an object, which the caller owns. */
struct error *dap_frame_parse(struct dap_frame frame, json_object **message);
void dap_frame_write(struct buffer *out, json_object *message);
