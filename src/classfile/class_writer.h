/* Writing the parts of a class file. Numbers go out with the high byte first. */
#pragma once

#include "base/buffer.h"
#include "base/intern.h"
#include "base/vector.h"
#include "classfile/constant_pool.h"

void class_add_u2(struct buffer *out, uint32_t value);
void class_add_u4(struct buffer *out, uint32_t value);
void class_set_u2(struct buffer *out, size_t position, uint32_t value);

struct pool_entry {
    enum constant_tag tag;
    uint16_t first, second;    /* Indexes; a method handle's first is its kind. */
    uint64_t number;           /* The bits of an int, float, long or double. */
    struct constant_text text; /* Set by the builder. */
};

/* A constant pool that keeps the indexes it is given, and adds what is missing at its end. */
struct pool_builder {
    VECTOR(struct pool_entry) entries;
    struct interner texts;
    struct map class_by_name;
    struct arena arena;
    bool has_overflowed;
};

/* With `count` empty entries. */
void pool_builder_open(struct pool_builder *pool, size_t count);
void pool_builder_close(struct pool_builder *pool);
void pool_builder_set_text(struct pool_builder *pool, size_t index, struct constant_text text);
/* The text that a class names must be set already. */
void pool_builder_set(struct pool_builder *pool, size_t index, struct pool_entry entry);

/* The index of an equal entry, added if there is none. */
uint16_t pool_builder_text(struct pool_builder *pool, struct constant_text text);
uint16_t pool_builder_class(struct pool_builder *pool, struct constant_text name);
/* An empty entry for an index outside the pool. */
const struct pool_entry *pool_builder_at(const struct pool_builder *pool, size_t index);
/* With its count. */
void pool_builder_write(const struct pool_builder *pool, struct buffer *out);

/* A counted list of attributes that is being appended to `out`. */
struct attribute_list {
    struct pool_builder *pool;
    struct buffer *out;
    size_t count_position, body_position;
    uint16_t count;
};

struct attribute_list attributes_begin(struct pool_builder *pool, struct buffer *out);
/* The caller appends the body between these two. */
void attribute_begin(struct attribute_list *list, const char *name);
void attribute_end(struct attribute_list *list);
/* An attribute that is one index. Adds nothing for 0. */
void attribute_add_index(struct attribute_list *list, const char *name, uint16_t index);
