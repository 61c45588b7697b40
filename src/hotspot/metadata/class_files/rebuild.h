/*
 * What the parts that rebuild one class share. Private to this folder. Under a pause. All that they make belongs to the
 * struct rebuild. A part that fails goes on harmlessly, and the first reason stands.
 */
#pragma once

#include "classfile/class_writer.h"
#include "hotspot/metadata/class_files/class_file.h"
#include "hotspot/metadata/class_files/unexported.h"
#include "hotspot/metadata/method_code.h"

enum {
    LARGEST_CLASS = 64 << 20
};

struct rebuild {
    struct vm *vm;
    uint64_t klass, pool_address;
    uint64_t cache; /* 0 while the bytecodes are as they were loaded. */
    struct hierarchy *hierarchy;
    uint16_t major_version, class_index;
    struct pool_builder pool;
    struct buffer body; /* All that follows the constant pool. */
    struct buffer scratch;
    unsigned losses;
    bool has_computed_stack_maps;
    const char *failure;
};

/* Keeps the first reason. */
void rebuild_fail(struct rebuild *rebuild, const char *reason);
/* Empty for a null pointer. A length beyond `limit` fails the class. */
struct vm_array rebuild_array(struct rebuild *rebuild, uint64_t array, size_t element_size, uint32_t limit);
/* One of the fields that moved from the class to its constant pool, named both ways. */
uint16_t rebuild_class_fact(struct rebuild *rebuild, enum vm_entry entry);
/* Valid until the next call. */
struct constant_text rebuild_symbol(struct rebuild *rebuild, uint64_t symbol);
/* Returns the index. Unless that is 0 or names an entry with this tag, the class fails. */
uint16_t rebuild_check_index(struct rebuild *rebuild, uint64_t index, enum constant_tag tag);
/* Appends bytes of the target to the body. */
void rebuild_copy(struct rebuild *rebuild, uint64_t address, size_t size);
/* An attribute whose body the JVM keeps verbatim in an array of bytes. Adds nothing for a null pointer. */
void rebuild_verbatim(struct rebuild *rebuild, struct attribute_list *list, const char *name, uint64_t array);

static inline uint16_t rebuild_u2(struct rebuild *rebuild, uint64_t address) {
    return target_number(rebuild->vm->target, address, 2);
}

void rebuild_constants(struct rebuild *rebuild);
void rebuild_bootstrap_methods(struct rebuild *rebuild, struct attribute_list *list);
void rebuild_fields(struct rebuild *rebuild);
void rebuild_methods(struct rebuild *rebuild);
/* Turns a copy of a method's code back into what its class file held. */
void rebuild_bytecodes(struct rebuild *rebuild, uint16_t name, uint16_t descriptor, uint8_t *code, size_t size);
void rebuild_class_attributes(struct rebuild *rebuild);
