#include "jdwp/packet.h"

#include "base/text.h"

bool jdwp_tag_is_object(enum jdwp_tag tag) {
    return tag && strchr("L[stglc", tag);
}

int jdwp_tag_size(enum jdwp_tag tag) {
    switch (tag) {
    case JDWP_TAG_VOID:
        return 0;
    case JDWP_TAG_BYTE:
    case JDWP_TAG_BOOLEAN:
        return 1;
    case JDWP_TAG_CHAR:
    case JDWP_TAG_SHORT:
        return 2;
    case JDWP_TAG_INT:
    case JDWP_TAG_FLOAT:
        return 4;
    case JDWP_TAG_LONG:
    case JDWP_TAG_DOUBLE:
        return 8;
    default:
        return jdwp_tag_is_object(tag) ? JDWP_ID_SIZE : -1;
    }
}

bool jdwp_packet_decode(const void *bytes, size_t size, struct jdwp_packet *packet) {
    struct jdwp_reader reader = {.next = bytes, .left = size};
    size_t length = jdwp_read_number(&reader, 4);
    *packet = (struct jdwp_packet){.id = (uint32_t)jdwp_read_int(&reader)};
    uint8_t flags = jdwp_read_byte(&reader);
    packet->is_reply = flags & JDWP_REPLY_FLAG;
    unsigned code = (unsigned)jdwp_read_number(&reader, 2);
    if (packet->is_reply)
        packet->error = code;
    else
        packet->command = code;
    packet->body = reader;
    return !reader.failed && length == size && !(flags & ~JDWP_REPLY_FLAG);
}

const uint8_t *jdwp_read_bytes(struct jdwp_reader *reader, size_t size) {
    if (reader->failed || size > reader->left) {
        reader->failed = true;
        return NULL;
    }
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

uint64_t jdwp_read_number(struct jdwp_reader *reader, int size) {
    const uint8_t *bytes = jdwp_read_bytes(reader, size);
    uint64_t value = 0;
    for (int i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

size_t jdwp_read_count(struct jdwp_reader *reader, size_t item_size) {
    int32_t count = jdwp_read_int(reader);
    if (count >= 0 && (size_t)count <= reader->left / item_size)
        return count;
    reader->failed = true;
    return 0;
}

char *jdwp_modified_utf8(struct arena *arena, const void *bytes, size_t size) {
    const char *next = bytes;
    struct buffer text = {0};
    for (const char *end = next ? next + size : NULL; next != end;) {
        uint32_t value = text_next_code_point(&next, end);
        if (value >= 0x10000) {
            text_add_code_point(&text, 0xd800 + ((value - 0x10000) >> 10));
            value = 0xdc00 + (value & 0x3ff);
        }
        text_add_code_point(&text, value);
    }
    char *copy = arena_copy_text(arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}

char *jdwp_read_string(struct jdwp_reader *reader, struct arena *arena) {
    size_t size = jdwp_read_count(reader, 1);
    return jdwp_modified_utf8(arena, jdwp_read_bytes(reader, size), size);
}

struct jdwp_location jdwp_read_location(struct jdwp_reader *reader) {
    struct jdwp_location location = {.tag = jdwp_read_byte(reader)};
    location.type = jdwp_read_id(reader);
    location.method = jdwp_read_id(reader);
    location.index = (int64_t)jdwp_read_number(reader, 8);
    return location;
}

struct jdwp_value jdwp_read_untagged(struct jdwp_reader *reader, enum jdwp_tag tag) {
    int size = jdwp_tag_size(tag);
    if (size < 0) {
        reader->failed = true;
        return (struct jdwp_value){JDWP_TAG_VOID, 0};
    }
    return (struct jdwp_value){tag, jdwp_read_number(reader, size)};
}

struct jdwp_value jdwp_read_value(struct jdwp_reader *reader) {
    return jdwp_read_untagged(reader, jdwp_read_byte(reader));
}

static void begin(struct buffer *out, uint32_t id, int flags, unsigned code) {
    out->length = 0;
    jdwp_write_int(out, 0);
    jdwp_write_number(out, id, 4);
    jdwp_write_byte(out, flags);
    jdwp_write_number(out, code, 2);
}

void jdwp_begin_command(struct buffer *out, uint32_t id, enum jdwp_command command) {
    begin(out, id, 0, command);
}

void jdwp_begin_reply(struct buffer *out, uint32_t id, enum jdwp_error error) {
    begin(out, id, JDWP_REPLY_FLAG, error);
}

void jdwp_finish(struct buffer *out) {
    jdwp_patch_int(out, 0, (int32_t)out->length);
}

size_t jdwp_reserve_int(struct buffer *out) {
    jdwp_write_int(out, 0);
    return out->length - 4;
}

void jdwp_patch_int(struct buffer *out, size_t place, int32_t value) {
    for (int i = 0; i < 4; i++)
        out->data[place + i] = (char)((uint32_t)value >> (24 - 8 * i));
}

void jdwp_write_string(struct buffer *out, const char *text) {
    size_t place = jdwp_reserve_int(out);
    const char *next = text ? text : "";
    for (const char *end = next + strlen(next); next != end;) {
        uint32_t value = text_next_code_point(&next, end);
        if (value)
            text_add_code_point(out, value);
        else
            buffer_add_char(out, '\0');
    }
    jdwp_patch_int(out, place, (int32_t)(out->length - place - 4));
}

void jdwp_write_location(struct buffer *out, struct jdwp_location location) {
    jdwp_write_byte(out, location.tag);
    jdwp_write_id(out, location.type);
    jdwp_write_id(out, location.method);
    jdwp_write_long(out, location.index);
}

void jdwp_write_untagged(struct buffer *out, struct jdwp_value value) {
    jdwp_write_number(out, value.bits, MAX_OF(jdwp_tag_size(value.tag), 0));
}

void jdwp_write_value(struct buffer *out, struct jdwp_value value) {
    jdwp_write_byte(out, value.tag);
    jdwp_write_untagged(out, value);
}
