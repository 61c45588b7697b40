/* Equal value objects share an id, as under the live agent: that of the first one to be sent. */
#include "hotspot/metadata/flat.h"
#include "postmortem/serve/backend.h"

/* A value object, and what is known so far of its key: the class, and then a word for each field. */
struct open_value {
    struct local_value value;
    java_field_list fields;
    word_list key;
    bool lacks_parts; /* So it cannot be said to equal any other. */
};

typedef VECTOR(struct open_value) open_value_list;

/* Stands for the id of a value whose fields are being read. Only damage can lead back to it. */
#define BEING_READ UINT64_MAX

/* NULL unless it is a value object. */
static struct klass *value_class_of(struct vm *vm, struct local_value value) {
    struct klass *klass = value.state == LOCAL_REPLACED                     ? value.replaced->klass
                          : value.state == LOCAL_KNOWN && value.type == 'L' ? object_klass(vm, value.bits)
                                                                            : NULL;
    return klass && klass_is_value_class(vm, klass->address) ? klass : NULL;
}

static void open_value(struct postmortem *server, open_value_list *stack, struct local_value value,
                       struct klass *klass) {
    struct open_value opened = {.value = value};
    VECTOR_PUSH(&opened.key, klass->address);
    for (struct klass *holder = klass; holder; holder = holder->super) {
        klass_read_fields(server->vm, holder);
        for (size_t i = 0; i < holder->field_count; i++) {
            if (!holder->fields[i].is_injected && !(holder->fields[i].access & ACC_STATIC))
                VECTOR_PUSH(&opened.fields, &holder->fields[i]);
        }
    }
    if (value.state == LOCAL_KNOWN || !value.replaced->is_flat)
        map_put(&server->shared_id_by_own, own_id(server, value), (void *)BEING_READ);
    VECTOR_PUSH(stack, opened);
}

static uint64_t close_value(struct postmortem *server, struct open_value *opened) {
    struct local_value value = opened->value;
    struct interned *entry = opened->lacks_parts ? NULL
                                                 : intern(&server->value_by_key, snapshot_arena(server->vm),
                                                          opened->key.items, opened->key.count * sizeof(uint64_t));
    uint64_t id = entry && entry->value ? (uintptr_t)entry->value : own_id(server, value);
    if (entry)
        entry->value = (void *)id;
    if (value.state == LOCAL_KNOWN || !value.replaced->is_flat)
        map_put(&server->shared_id_by_own, own_id(server, value), (void *)id);
    VECTOR_FREE(&opened->fields);
    VECTOR_FREE(&opened->key);
    return id;
}

/* 0 if it has none yet. A flat value is a new copy at each reading, so there is no use in remembering it. */
static uint64_t known_id(struct postmortem *server, struct local_value value) {
    return value.state == LOCAL_REPLACED && value.replaced->is_flat
               ? 0
               : (uintptr_t)map_get(&server->shared_id_by_own, own_id(server, value));
}

static void read_next_field(struct postmortem *server, open_value_list *stack) {
    struct open_value *top = VECTOR_LAST(stack);
    const struct java_field *field = top->fields.items[top->key.count - 1];
    struct local_value part = top->value.state == LOCAL_REPLACED ? replaced_field(top->value.replaced, field)
                                                                 : value_of_field(server->vm, top->value.bits, field);
    struct klass *klass = value_class_of(server->vm, part);
    uint64_t word = klass ? known_id(server, part) : own_id(server, part);
    if (klass && !word) {
        open_value(server, stack, part, klass);
        return;
    }
    top->lacks_parts |= local_absence(part) || (klass && word == BEING_READ);
    VECTOR_PUSH(&top->key, word);
}

/* Values can nest to any depth, so this does not recurse. */
uint64_t shared_id(struct postmortem *server, struct local_value object) {
    struct klass *klass = value_class_of(server->vm, object);
    uint64_t id = klass ? known_id(server, object) : own_id(server, object);
    if (id || !klass)
        return id;
    open_value_list stack = {0};
    open_value(server, &stack, object, klass);
    while (stack.count) {
        struct open_value *top = VECTOR_LAST(&stack);
        if (top->key.count <= top->fields.count) {
            read_next_field(server, &stack);
            continue;
        }
        id = close_value(server, top);
        if (--stack.count)
            VECTOR_PUSH(&VECTOR_LAST(&stack)->key, id);
    }
    VECTOR_FREE(&stack);
    return id;
}
