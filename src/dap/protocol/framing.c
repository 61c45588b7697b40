#include "dap/protocol/framing.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum {
    HEADER_LIMIT = 4096,
    BODY_LIMIT = 16 << 20,
};

#define LENGTH_FIELD "Content-Length:"
#define REMEDY "; jloupe dap is for an editor to run, and `jloupe debug` for a terminal"

/* `end` points at the line's carriage return. */
static struct error *parse_length(const char *value, const char *end, size_t *length) {
    value += strspn(value, " \t");
    char *after = NULL;
    *length = isdigit((unsigned char)*value) ? strtoul(value, &after, 10) : 0;
    if (*length > BODY_LIMIT)
        return error_new(ERROR_CORRUPT, "a message is longer than the limit of %d MiB", BODY_LIMIT >> 20);
    if (!after || after + strspn(after, " ") != end)
        return error_new(ERROR_CORRUPT, "a message's Content-Length is not a number" REMEDY);
    return NULL;
}

/* Leaves `*body` NULL if the header is not yet whole. */
static struct error *parse_header(const char *start, size_t size, const char **body, size_t *length) {
    const char *limit = start + MIN_OF(size, HEADER_LIMIT);
    bool has_length = false;
    for (const char *line = start, *end; (end = memchr(line, '\n', limit - line)); line = end + 1) {
        if (end == line || end[-1] != '\r' || (end - line > 1 && !memchr(line, ':', end - line)))
            return error_new(ERROR_CORRUPT, "the input is not the Debug Adapter Protocol" REMEDY);
        if (end - line == 1) {
            *body = end + 1;
            return has_length ? NULL : error_new(ERROR_CORRUPT, "a message has no Content-Length" REMEDY);
        }
        size_t name_size = strlen(LENGTH_FIELD);
        if ((size_t)(end - line) > name_size && !strncasecmp(line, LENGTH_FIELD, name_size)) {
            TRY(parse_length(line + name_size, end - 1, length));
            has_length = true;
        }
    }
    if (size >= HEADER_LIMIT)
        return error_new(ERROR_CORRUPT, "a message's header is longer than %d bytes" REMEDY, HEADER_LIMIT);
    return NULL;
}

struct error *dap_stream_next(struct dap_stream *stream, struct dap_frame *frame) {
    *frame = (struct dap_frame){0};
    char *start = buffer_string(&stream->bytes) + stream->consumed;
    size_t size = stream->bytes.length - stream->consumed, length = 0;
    const char *body = NULL;
    TRY(parse_header(start, size, &body, &length));
    if (body && length <= size - (body - start)) {
        *frame = (struct dap_frame){body, length};
        stream->consumed += body - start + length;
    } else if (stream->consumed) {
        memmove(stream->bytes.data, start, stream->bytes.length = size);
        stream->consumed = 0;
    }
    return NULL;
}

bool dap_stream_is_inside_message(const struct dap_stream *stream) {
    return stream->consumed < stream->bytes.length;
}

struct error *dap_frame_parse(struct dap_frame frame, json_object **message) {
    json_tokener *tokener = json_tokener_new();
    *message = json_tokener_parse_ex(tokener, frame.body, (int)frame.size);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    bool is_whole = json_tokener_get_parse_end(tokener) == frame.size;
    json_tokener_free(tokener);
    if (is_whole && json_object_is_type(*message, json_type_object))
        return NULL;
    json_object_put(*message);
    *message = NULL;
    return error_new(ERROR_CORRUPT, "a message is not one JSON object%s%s", status ? ": " : "",
                     !status                           ? ""
                     : status == json_tokener_continue ? "it ends early"
                                                       : json_tokener_error_desc(status));
}

void dap_frame_write(struct buffer *out, json_object *message) {
    size_t size;
    const char *text = json_object_to_json_string_length(message, JSON_C_TO_STRING_NOSLASHESCAPE, &size);
    buffer_printf(out, LENGTH_FIELD " %zu\r\n\r\n", size);
    buffer_append(out, text, size);
}
