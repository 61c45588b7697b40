/* The wire format. Every id is 8 bytes, as on any 64-bit HotSpot; a client should check VirtualMachine.IDSizes. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "jdwp/commands.h"
#include "jdwp/constants.h"

enum {
    JDWP_HEADER_SIZE = 11,
    JDWP_ID_SIZE = 8,
    JDWP_REPLY_FLAG = 0x80,
};

/* Reading past the end yields zeros and sets `failed`, so that one check serves for many reads. */
struct jdwp_reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

struct jdwp_packet {
    uint32_t id;
    bool is_reply;
    enum jdwp_command command; /* Of a command. */
    enum jdwp_error error;     /* Of a reply. */
    struct jdwp_reader body;
};

struct jdwp_location {
    enum jdwp_type_tag tag;
    uint64_t type;
    uint64_t method;
    int64_t index;
};

struct jdwp_value {
    enum jdwp_tag tag;
    uint64_t bits; /* An object id, or a primitive's bits with zeros above them. */
};

/* The bytes of an untagged value, or -1 for what is no tag. */
int jdwp_tag_size(enum jdwp_tag tag);
bool jdwp_tag_is_object(enum jdwp_tag tag);

/* Fails unless `size` is the length that the header gives, and on unknown flags. The body points into `bytes`. */
bool jdwp_packet_decode(const void *bytes, size_t size, struct jdwp_packet *packet);

/* NULL if there are fewer. */
const uint8_t *jdwp_read_bytes(struct jdwp_reader *reader, size_t size);
uint64_t jdwp_read_number(struct jdwp_reader *reader, int size);
/* A count of items of at least `item_size` bytes each. It fails if the rest cannot hold them, so it is safe to
 * allocate. */
size_t jdwp_read_count(struct jdwp_reader *reader, size_t item_size);
/* In modified UTF-8, which has no NUL inside; malformed bytes become U+FFFD. Empty on failure. */
char *jdwp_read_string(struct jdwp_reader *reader, struct arena *arena);
/* The same conversion, of any bytes. */
char *jdwp_modified_utf8(struct arena *arena, const void *bytes, size_t size);
struct jdwp_location jdwp_read_location(struct jdwp_reader *reader);
struct jdwp_value jdwp_read_untagged(struct jdwp_reader *reader, enum jdwp_tag tag);
struct jdwp_value jdwp_read_value(struct jdwp_reader *reader);

static inline uint8_t jdwp_read_byte(struct jdwp_reader *reader) {
    return (uint8_t)jdwp_read_number(reader, 1);
}

static inline int32_t jdwp_read_int(struct jdwp_reader *reader) {
    return (int32_t)jdwp_read_number(reader, 4);
}

static inline uint64_t jdwp_read_id(struct jdwp_reader *reader) {
    return jdwp_read_number(reader, JDWP_ID_SIZE);
}

/* These empty the buffer and write a header, whose length jdwp_finish() fills in. */
void jdwp_begin_command(struct buffer *out, uint32_t id, enum jdwp_command command);
void jdwp_begin_reply(struct buffer *out, uint32_t id, enum jdwp_error error);
void jdwp_finish(struct buffer *out);

static inline void jdwp_write_number(struct buffer *out, uint64_t value, int size) {
    char *bytes = buffer_extend(out, size);
    for (int i = size - 1; i >= 0; i--, value >>= 8)
        bytes[i] = (char)value;
}

static inline void jdwp_write_byte(struct buffer *out, int value) {
    buffer_add_char(out, (char)value);
}

static inline void jdwp_write_int(struct buffer *out, int32_t value) {
    jdwp_write_number(out, (uint32_t)value, 4);
}

static inline void jdwp_write_long(struct buffer *out, int64_t value) {
    jdwp_write_number(out, (uint64_t)value, 8);
}

static inline void jdwp_write_id(struct buffer *out, uint64_t id) {
    jdwp_write_number(out, id, JDWP_ID_SIZE);
}

/* For a count that is known only after its items: returns the place to hand to jdwp_patch_int(). */
size_t jdwp_reserve_int(struct buffer *out);
void jdwp_patch_int(struct buffer *out, size_t place, int32_t value);
/* Takes UTF-8, modified or not, and writes it standard. NULL is the empty string. */
void jdwp_write_string(struct buffer *out, const char *text);
void jdwp_write_location(struct buffer *out, struct jdwp_location location);
void jdwp_write_untagged(struct buffer *out, struct jdwp_value value);
void jdwp_write_value(struct buffer *out, struct jdwp_value value);
