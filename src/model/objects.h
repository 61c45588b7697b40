/*
 * Reading single Java objects, whatever evidence holds them. An object is named by its address. Null, and what cannot
 * be read, is 0, so reads can be chained. A process can be asked only while it is held still. One thread at a time.
 */
#pragma once

#include "model/threads.h"

struct objects;

struct objects_operations {
    struct klass *(*class_of)(struct objects *objects, uint64_t object);
    void (*read_fields)(struct objects *objects, struct klass *klass);
    const struct java_field *(*find_field)(struct objects *objects, struct klass *klass, const char *name);
    uint64_t (*read_field)(struct objects *objects, uint64_t object, const struct java_field *field);
    uint64_t (*reference_at)(struct objects *objects, uint64_t object, uint32_t offset);
    uint32_t (*length)(struct objects *objects, uint64_t array);
    uint64_t (*element)(struct objects *objects, uint64_t array, uint32_t index);
    const char *(*string)(struct objects *objects, uint64_t string);
    struct klass *(*mirrored)(struct objects *objects, uint64_t mirror);
    enum thread_status (*thread_status)(struct objects *objects, uint64_t thread);
};

struct objects {
    const struct objects_operations *operations;
    const struct value_operations *values; /* See model/value_operations.h. */
    bool is_live;                          /* They are read in a process, whose collections will move them. */
};

/* NULL if no object is there. */
static inline struct klass *objects_class_of(struct objects *objects, uint64_t object) {
    return objects->operations->class_of(objects, object);
}

/* Sets the class's `fields`. */
static inline void objects_read_fields(struct objects *objects, struct klass *klass) {
    objects->operations->read_fields(objects, klass);
}

/*
 * `name` is a string literal: "java.lang.Thread.name" for the field declared by that class among this one and its
 * ancestors, or a bare "name" for the nearest. NULL if there is none.
 */
static inline const struct java_field *objects_find_field(struct objects *objects, struct klass *klass,
                                                          const char *name) {
    return objects->operations->find_field(objects, klass, name);
}

/* An object for a reference, else its number, sign-extended. The field is one of the object's own. */
static inline uint64_t objects_read_field(struct objects *objects, uint64_t object, const struct java_field *field) {
    return objects->operations->read_field(objects, object, field);
}

/* The same by the field's name. It gives 0 for an object without that field, so it also tests for a class. */
static inline uint64_t objects_get_as(struct objects *objects, uint64_t object, struct klass *klass, const char *name) {
    const struct java_field *field = klass ? objects_find_field(objects, klass, name) : NULL;
    return field && !(field->access & ACC_STATIC) ? objects_read_field(objects, object, field) : 0;
}

static inline uint64_t objects_get(struct objects *objects, uint64_t object, const char *name) {
    return objects_get_as(objects, object, objects_class_of(objects, object), name);
}

/* For the offsets that flat_list_references() gives. */
static inline uint64_t objects_reference_at(struct objects *objects, uint64_t object, uint32_t offset) {
    return objects->operations->reference_at(objects, object, offset);
}

/* 0 if the object is no array. */
static inline uint32_t objects_length(struct objects *objects, uint64_t array) {
    return objects->operations->length(objects, array);
}

/* Of an array of objects. */
static inline uint64_t objects_element(struct objects *objects, uint64_t array, uint32_t index) {
    return objects->operations->element(objects, array, index);
}

/* The text of a java.lang.String, which belongs to the reading; NULL if it is none. */
static inline const char *objects_string(struct objects *objects, uint64_t string) {
    return objects->operations->string(objects, string);
}

/* The class that a java.lang.Class stands for; NULL for a primitive type or any other object. */
static inline struct klass *objects_mirrored(struct objects *objects, uint64_t mirror) {
    return objects->operations->mirrored(objects, mirror);
}

/* Of any java.lang.Thread, also one that has ended. */
static inline enum thread_status objects_thread_status(struct objects *objects, uint64_t thread) {
    return objects->operations->thread_status(objects, thread);
}
