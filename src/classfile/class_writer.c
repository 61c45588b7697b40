#include "classfile/class_writer.h"

void class_add_u2(struct buffer *out, uint32_t value) {
    buffer_extend(out, 2);
    class_set_u2(out, out->length - 2, value);
}

void class_add_u4(struct buffer *out, uint32_t value) {
    class_add_u2(out, value >> 16);
    class_add_u2(out, value);
}

void class_set_u2(struct buffer *out, size_t position, uint32_t value) {
    out->data[position] = (char)(value >> 8);
    out->data[position + 1] = (char)value;
}

void pool_builder_open(struct pool_builder *pool, size_t count) {
    *pool = (struct pool_builder){0};
    while (pool->entries.count < MAX_OF(count, 1))
        VECTOR_PUSH(&pool->entries, {CONSTANT_NONE});
}

void pool_builder_close(struct pool_builder *pool) {
    VECTOR_FREE(&pool->entries);
    interner_free(&pool->texts);
    map_free(&pool->class_by_name);
    arena_free(&pool->arena);
}

const struct pool_entry *pool_builder_at(const struct pool_builder *pool, size_t index) {
    return &pool->entries.items[index < pool->entries.count ? index : 0];
}

static struct interned *intern_text(struct pool_builder *pool, struct constant_text text) {
    return intern(&pool->texts, &pool->arena, text.length ? text.bytes : "", text.length);
}

void pool_builder_set_text(struct pool_builder *pool, size_t index, struct constant_text text) {
    struct interned *kept = intern_text(pool, text);
    if (!kept->value)
        kept->value = (void *)index;
    pool->entries.items[index] = (struct pool_entry){CONSTANT_UTF8, .text = {kept->bytes, kept->size}};
}

void pool_builder_set(struct pool_builder *pool, size_t index, struct pool_entry entry) {
    if (entry.tag == CONSTANT_CLASS) {
        entry.text = pool_builder_at(pool, entry.first)->text;
        if (!map_get(&pool->class_by_name, (uintptr_t)entry.text.bytes))
            map_put(&pool->class_by_name, (uintptr_t)entry.text.bytes, (void *)index);
    }
    pool->entries.items[index] = entry;
}

/* 0 if the pool is full. */
static uint16_t add_entry(struct pool_builder *pool) {
    pool->has_overflowed |= pool->entries.count >= UINT16_MAX;
    if (pool->has_overflowed)
        return 0;
    VECTOR_PUSH(&pool->entries, {CONSTANT_NONE});
    return pool->entries.count - 1;
}

uint16_t pool_builder_text(struct pool_builder *pool, struct constant_text text) {
    uint16_t index = (uintptr_t)intern_text(pool, text)->value;
    if (!index && (index = add_entry(pool)))
        pool_builder_set_text(pool, index, text);
    return index;
}

uint16_t pool_builder_class(struct pool_builder *pool, struct constant_text name) {
    uint16_t name_index = pool_builder_text(pool, name);
    uint16_t index = (uintptr_t)map_get(&pool->class_by_name, (uintptr_t)pool_builder_at(pool, name_index)->text.bytes);
    if (!index && (index = add_entry(pool)))
        pool_builder_set(pool, index, (struct pool_entry){CONSTANT_CLASS, .first = name_index});
    return index;
}

void pool_builder_write(const struct pool_builder *pool, struct buffer *out) {
    class_add_u2(out, pool->entries.count);
    for (size_t index = 1; index < pool->entries.count; index++) {
        const struct pool_entry *entry = &pool->entries.items[index];
        /* A class file cannot have a gap, so an empty text fills it. */
        buffer_add_char(out, (char)(entry->tag ? entry->tag : CONSTANT_UTF8));
        switch (entry->tag) {
        case CONSTANT_NONE:
        case CONSTANT_UTF8:
            class_add_u2(out, entry->text.length);
            buffer_append(out, entry->text.bytes, entry->text.length);
            break;
        case CONSTANT_LONG:
        case CONSTANT_DOUBLE:
            class_add_u4(out, entry->number >> 32);
            index++;
            __attribute__((fallthrough));
        case CONSTANT_INTEGER:
        case CONSTANT_FLOAT:
            class_add_u4(out, entry->number);
            break;
        case CONSTANT_CLASS:
        case CONSTANT_STRING:
        case CONSTANT_METHOD_TYPE:
            class_add_u2(out, entry->first);
            break;
        case CONSTANT_METHOD_HANDLE:
            buffer_add_char(out, (char)entry->first);
            class_add_u2(out, entry->second);
            break;
        default:
            class_add_u2(out, entry->first);
            class_add_u2(out, entry->second);
        }
    }
}

struct attribute_list attributes_begin(struct pool_builder *pool, struct buffer *out) {
    class_add_u2(out, 0);
    return (struct attribute_list){.pool = pool, .out = out, .count_position = out->length - 2};
}

void attribute_begin(struct attribute_list *list, const char *name) {
    class_set_u2(list->out, list->count_position, ++list->count);
    class_add_u2(list->out, pool_builder_text(list->pool, (struct constant_text){name, strlen(name)}));
    class_add_u4(list->out, 0);
    list->body_position = list->out->length;
}

void attribute_end(struct attribute_list *list) {
    size_t length = list->out->length - list->body_position;
    class_set_u2(list->out, list->body_position - 4, length >> 16);
    class_set_u2(list->out, list->body_position - 2, length);
}

void attribute_add_index(struct attribute_list *list, const char *name, uint16_t index) {
    if (!index)
        return;
    attribute_begin(list, name);
    class_add_u2(list->out, index);
    attribute_end(list);
}
