/* A constant pool, indexed in place. The bytes are untrusted, and must outlive it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum constant_tag {
    CONSTANT_NONE = 0,
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELD = 9,
    CONSTANT_METHOD = 10,
    CONSTANT_INTERFACE_METHOD = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
    CONSTANT_MODULE = 19,
    CONSTANT_PACKAGE = 20,
};

struct constant_pool {
    const uint8_t **entries; /* Each points at its tag; NULL for an index that holds nothing. */
    size_t count;
    size_t size; /* The bytes that the entries take. */
};

/* Modified UTF-8 with no NUL after it. */
struct constant_text {
    const char *bytes;
    size_t length;
};

struct constant_member {
    struct constant_text owner;
    struct constant_text name;
    struct constant_text descriptor;
};

/* `count` is a class file's constant_pool_count. On failure there is nothing to free. */
bool constant_pool_parse(struct constant_pool *pool, const uint8_t *bytes, size_t size, size_t count);
void constant_pool_free(struct constant_pool *pool);

enum constant_tag constant_pool_tag(const struct constant_pool *pool, size_t index);
/* These fail for an index that holds anything else. */
bool constant_pool_text(const struct constant_pool *pool, size_t index, struct constant_text *text);
bool constant_pool_class(const struct constant_pool *pool, size_t index, struct constant_text *name);
bool constant_pool_string(const struct constant_pool *pool, size_t index, struct constant_text *text);
bool constant_pool_integer(const struct constant_pool *pool, size_t index, int32_t *number);
bool constant_pool_member(const struct constant_pool *pool, size_t index, struct constant_member *member);
/* The name of an invokedynamic: that of a lambda's interface method, for one. */
bool constant_pool_call_site(const struct constant_pool *pool, size_t index, struct constant_text *name);

bool constant_text_is(struct constant_text text, const char *string);

/* The name that a class file gives itself, with slashes. */
bool class_file_name(const uint8_t *bytes, size_t size, struct constant_text *name);
