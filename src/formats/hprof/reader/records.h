/* Decoding the records inside the heap of an HPROF file. Numbers are big-endian, and lie at any alignment. */
#pragma once

#include "base/macros.h"
#include "formats/hprof/tags.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t get_u32(const uint8_t *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return __builtin_bswap32(value);
}

/* Of 4 or 8 bytes. */
static inline uint64_t get_id(const uint8_t *bytes, size_t size) {
    uint64_t value;
    if (UNLIKELY(size == 4))
        return get_u32(bytes);
    memcpy(&value, bytes, sizeof value);
    return __builtin_bswap64(value);
}

/* Of 1, 2, 4 or 8 bytes. */
static inline uint64_t get_number(const uint8_t *bytes, size_t size) {
    return size == 1 ? *bytes : size == 2 ? (uint64_t)bytes[0] << 8 | bytes[1] : get_id(bytes, size);
}

/* 0 for what is no type. */
static inline size_t type_size(uint8_t type, size_t id_size) {
    return type == TYPE_OBJECT ? id_size : type >= TYPE_BOOLEAN && type <= TYPE_LONG ? (size_t)1 << type % 4 : 0;
}

struct record {
    uint8_t tag;
    uint32_t length;   /* An instance's bytes, or an array's elements. */
    uint64_t id, type; /* The id of its class, or the hprof_type of primitive elements. */
    const uint8_t *data;
};

static inline bool record_is_object(const struct record *record) {
    return record->tag >= CLASS_DUMP && record->tag <= PRIMITIVE_ARRAY_DUMP;
}

/* Of a class or a root; 0 if it is none, or not whole. */
size_t record_rare_size(const uint8_t *start, size_t left, size_t id_size);

/* Returns the record's size, or 0 if it is of no kind or takes more than `left`, which is not 0. */
static inline ALWAYS_INLINE size_t record_read(const uint8_t *start, size_t left, size_t id_size, struct record *out) {
    const uint8_t *rest = start + 1 + id_size + 4;
    size_t head = 1 + id_size + 4 + 4 + (*start == PRIMITIVE_ARRAY_DUMP ? 1 : id_size);
    uint64_t body;
    *out = (struct record){.tag = *start};
    if (UNLIKELY(*start < INSTANCE_DUMP || *start > PRIMITIVE_ARRAY_DUMP)) {
        size_t size = record_rare_size(start, left, id_size);
        out->id = size ? get_id(start + 1, id_size) : 0;
        out->data = start + 1 + id_size;
        return size;
    }
    if (UNLIKELY(head > left))
        return 0;
    if (LIKELY(*start == INSTANCE_DUMP)) {
        out->type = get_id(rest, id_size);
        body = out->length = get_u32(rest + id_size);
    } else if (*start == OBJECT_ARRAY_DUMP) {
        out->type = get_id(rest + 4, id_size);
        body = (out->length = get_u32(rest)) * (uint64_t)id_size;
    } else {
        out->type = rest[4];
        body = (uint64_t)(out->length = get_u32(rest)) << rest[4] % 4;
        if (UNLIKELY(rest[4] < TYPE_BOOLEAN || rest[4] > TYPE_LONG))
            return 0;
    }
    out->id = get_id(start + 1, id_size);
    out->data = start + head;
    return body <= left - head ? head + body : 0;
}
