#include "classfile/constant_pool.h"

#include "base/macros.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* With the tag, and for text without its bytes. */
static const uint8_t entry_sizes[] = {
    [CONSTANT_UTF8] = 3,           [CONSTANT_INTEGER] = 5,
    [CONSTANT_FLOAT] = 5,          [CONSTANT_LONG] = 9,
    [CONSTANT_DOUBLE] = 9,         [CONSTANT_CLASS] = 3,
    [CONSTANT_STRING] = 3,         [CONSTANT_FIELD] = 5,
    [CONSTANT_METHOD] = 5,         [CONSTANT_INTERFACE_METHOD] = 5,
    [CONSTANT_NAME_AND_TYPE] = 5,  [CONSTANT_METHOD_HANDLE] = 4,
    [CONSTANT_METHOD_TYPE] = 3,    [CONSTANT_DYNAMIC] = 5,
    [CONSTANT_INVOKE_DYNAMIC] = 5, [CONSTANT_MODULE] = 3,
    [CONSTANT_PACKAGE] = 3,
};

static size_t u2(const uint8_t *bytes) {
    return (size_t)bytes[0] << 8 | bytes[1];
}

/* 0 for an entry that is unknown or cut off. */
static size_t entry_size(const uint8_t *entry, size_t left) {
    if (left < 3 || *entry >= COUNT_OF(entry_sizes))
        return 0;
    size_t size = entry_sizes[*entry] + (*entry == CONSTANT_UTF8 ? u2(entry + 1) : 0);
    return size <= left ? size : 0;
}

bool constant_pool_parse(struct constant_pool *pool, const uint8_t *bytes, size_t size, size_t count) {
    if (count > UINT16_MAX)
        return false;
    *pool = (struct constant_pool){.entries = memory_allocate(count, sizeof *pool->entries), .count = count};
    for (size_t index = 1; index < count; index++) {
        const uint8_t *entry = bytes + pool->size;
        size_t taken = entry_size(entry, size - pool->size);
        if (!taken) {
            constant_pool_free(pool);
            return false;
        }
        pool->entries[index] = entry;
        pool->size += taken;
        index += *entry == CONSTANT_LONG || *entry == CONSTANT_DOUBLE;
    }
    return true;
}

void constant_pool_free(struct constant_pool *pool) {
    free(pool->entries);
    *pool = (struct constant_pool){0};
}

enum constant_tag constant_pool_tag(const struct constant_pool *pool, size_t index) {
    return index < pool->count && pool->entries[index] ? *pool->entries[index] : CONSTANT_NONE;
}

bool constant_pool_text(const struct constant_pool *pool, size_t index, struct constant_text *text) {
    if (constant_pool_tag(pool, index) != CONSTANT_UTF8)
        return false;
    *text = (struct constant_text){(const char *)pool->entries[index] + 3, u2(pool->entries[index] + 1)};
    return true;
}

bool constant_pool_class(const struct constant_pool *pool, size_t index, struct constant_text *name) {
    return constant_pool_tag(pool, index) == CONSTANT_CLASS &&
           constant_pool_text(pool, u2(pool->entries[index] + 1), name);
}

bool constant_pool_string(const struct constant_pool *pool, size_t index, struct constant_text *text) {
    return constant_pool_tag(pool, index) == CONSTANT_STRING &&
           constant_pool_text(pool, u2(pool->entries[index] + 1), text);
}

bool constant_pool_integer(const struct constant_pool *pool, size_t index, int32_t *number) {
    if (constant_pool_tag(pool, index) != CONSTANT_INTEGER)
        return false;
    *number = (int32_t)(u2(pool->entries[index] + 1) << 16 | u2(pool->entries[index] + 3));
    return true;
}

bool constant_pool_member(const struct constant_pool *pool, size_t index, struct constant_member *member) {
    enum constant_tag tag = constant_pool_tag(pool, index);
    if (tag != CONSTANT_FIELD && tag != CONSTANT_METHOD && tag != CONSTANT_INTERFACE_METHOD)
        return false;
    size_t pair = u2(pool->entries[index] + 3);
    return constant_pool_class(pool, u2(pool->entries[index] + 1), &member->owner) &&
           constant_pool_tag(pool, pair) == CONSTANT_NAME_AND_TYPE &&
           constant_pool_text(pool, u2(pool->entries[pair] + 1), &member->name) &&
           constant_pool_text(pool, u2(pool->entries[pair] + 3), &member->descriptor);
}

bool constant_pool_call_site(const struct constant_pool *pool, size_t index, struct constant_text *name) {
    if (constant_pool_tag(pool, index) != CONSTANT_INVOKE_DYNAMIC)
        return false;
    size_t pair = (size_t)pool->entries[index][3] << 8 | pool->entries[index][4];
    return constant_pool_tag(pool, pair) == CONSTANT_NAME_AND_TYPE &&
           constant_pool_text(pool, (size_t)pool->entries[pair][1] << 8 | pool->entries[pair][2], name);
}

bool constant_text_is(struct constant_text text, const char *string) {
    return strlen(string) == text.length && !memcmp(string, text.bytes, text.length);
}

bool class_file_name(const uint8_t *bytes, size_t size, struct constant_text *name) {
    enum {
        POOL_START = 10
    };
    struct constant_pool pool;
    if (size < POOL_START || memcmp(bytes, "\xca\xfe\xba\xbe", 4) != 0 ||
        !constant_pool_parse(&pool, bytes + POOL_START, size - POOL_START, u2(bytes + POOL_START - 2)))
        return false;
    size_t this_class = POOL_START + pool.size + 2;
    bool found = this_class + 2 <= size && constant_pool_class(&pool, u2(bytes + this_class), name);
    constant_pool_free(&pool);
    return found;
}
