#include "hotspot/metadata/class_files/rebuilt_class.h"

#include "classfile/constant_pool.h"
#include "hotspot/metadata/class_files/class_file.h"
#include "hotspot/metadata/method_code.h"

struct member {
    uint16_t name, descriptor, generic;
    struct class_bytes code;
};

typedef VECTOR(struct member) member_list;

struct rebuilt_class {
    struct buffer bytes;
    struct constant_pool pool;
    struct class_bytes pool_bytes;
    member_list fields, methods;
};

static const struct class_bytes MISSING = {.failed = true};

static struct class_bytes read_part(struct class_bytes *reader, size_t size) {
    reader->failed |= size > reader->left;
    if (reader->failed)
        return MISSING;
    reader->next += size;
    reader->left -= size;
    return (struct class_bytes){reader->next - size, size, false};
}

static size_t read_number(struct class_bytes *reader, size_t size) {
    struct class_bytes part = read_part(reader, size);
    size_t value = 0;
    for (size_t i = 0; i < part.left; i++)
        value = value << 8 | part.next[i];
    return value;
}

static uint16_t read_u2(struct class_bytes *reader) {
    return (uint16_t)read_number(reader, 2);
}

static void read_members(struct class_bytes *reader, const struct constant_pool *pool, member_list *out) {
    for (size_t left = read_u2(reader); left && !reader->failed; left--) {
        read_u2(reader);
        struct member member = {.name = read_u2(reader), .code = MISSING};
        member.descriptor = read_u2(reader);
        for (size_t attributes = read_u2(reader); attributes; attributes--) {
            struct constant_text name = {"", 0};
            constant_pool_text(pool, read_u2(reader), &name);
            struct class_bytes body = read_part(reader, read_number(reader, 4));
            if (constant_text_is(name, "Signature")) {
                member.generic = read_u2(&body);
            } else if (constant_text_is(name, "Code")) {
                read_number(&body, 4); /* The sizes of its frame. */
                member.code = read_part(&body, read_number(&body, 4));
            }
        }
        VECTOR_PUSH(out, member);
    }
}

struct rebuilt_class *rebuilt_class_read(struct vm *vm, const struct klass *klass) {
    struct rebuilt_class *rebuilt = memory_allocate(1, sizeof *rebuilt);
    rebuilt->pool_bytes = MISSING;
    if (!unexported_knows_opcodes(vm))
        return rebuilt;
    struct hierarchy unknown = {0};
    rebuilt->bytes = class_file_rebuild(vm, klass->address, &unknown).bytes;
    hierarchy_free(&unknown);
    struct class_bytes reader = {(const uint8_t *)rebuilt->bytes.data, rebuilt->bytes.length, false};
    read_number(&reader, 8); /* The magic number and the version. */
    size_t count = read_u2(&reader);
    if (reader.failed || !constant_pool_parse(&rebuilt->pool, reader.next, reader.left, count)) {
        rebuilt->pool = (struct constant_pool){0};
        return rebuilt;
    }
    rebuilt->pool_bytes = read_part(&reader, rebuilt->pool.size);
    read_number(&reader, 6); /* Its flags, itself and its superclass. */
    read_part(&reader, 2 * (size_t)read_u2(&reader));
    read_members(&reader, &rebuilt->pool, &rebuilt->fields);
    read_members(&reader, &rebuilt->pool, &rebuilt->methods);
    return rebuilt;
}

void rebuilt_class_free(struct rebuilt_class *rebuilt) {
    if (!rebuilt)
        return;
    constant_pool_free(&rebuilt->pool);
    buffer_free(&rebuilt->bytes);
    VECTOR_FREE(&rebuilt->fields);
    VECTOR_FREE(&rebuilt->methods);
    free(rebuilt);
}

struct class_bytes rebuilt_class_pool(const struct rebuilt_class *rebuilt, size_t *count) {
    *count = rebuilt->pool.count;
    return rebuilt->pool_bytes;
}

struct class_bytes rebuilt_class_bytecodes(const struct rebuilt_class *rebuilt, struct vm *vm,
                                           const struct method *method) {
    uint64_t part = method_constant_part(vm, method);
    VECTOR_EACH (member, &rebuilt->methods) {
        if (member->name == vm_get(vm, part, VM_CONST_METHOD_NAME_INDEX) &&
            member->descriptor == vm_get(vm, part, VM_CONST_METHOD_SIGNATURE_INDEX))
            return member->code;
    }
    return MISSING;
}

const char *rebuilt_class_field_generic(const struct rebuilt_class *rebuilt, size_t index, struct arena *arena) {
    struct constant_text text;
    if (index >= rebuilt->fields.count ||
        !constant_pool_text(&rebuilt->pool, rebuilt->fields.items[index].generic, &text))
        return NULL;
    return arena_copy_text(arena, text.bytes, text.length);
}
