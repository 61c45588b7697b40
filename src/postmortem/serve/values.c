/* Objects and values as a debugger gets them. */
#include "postmortem/serve/backend.h"

/* Addresses are multiples of 8, so a scalar-replaced object's id is its number above these bits. */
enum {
    ID_SHIFT = 3,
    ID_OF_REPLACED = 1
};

struct served_object object_by_id(struct postmortem *server, uint64_t id) {
    struct served_object object = {.id = id};
    if (jdwp_absence_reason(id)) {
        object.klass = server->string_klass;
    } else if (id % 8 == ID_OF_REPLACED && (id >> ID_SHIFT) - 1 < server->replaced.count) {
        object.replaced = server->replaced.items[(id >> ID_SHIFT) - 1];
        object.klass = object.replaced->klass;
    } else if (id >= server->heap->low && id < server->heap->high) {
        object.address = id;
        object.klass = object_klass(server->vm, id);
    }
    return object;
}

static uint64_t id_of_replaced(struct postmortem *server, const struct replaced_object *replaced) {
    uint64_t id = (uintptr_t)map_get(&server->id_by_replaced, (uintptr_t)replaced);
    if (id)
        return id;
    VECTOR_PUSH(&server->replaced, replaced);
    id = server->replaced.count << ID_SHIFT | ID_OF_REPLACED;
    map_put(&server->id_by_replaced, (uintptr_t)replaced, (void *)id);
    return id;
}

uint64_t own_id(struct postmortem *server, struct local_value value) {
    return value.state == LOCAL_REPLACED ? id_of_replaced(server, value.replaced) : value.bits;
}

struct jdwp_value value_for_client(struct postmortem *server, struct local_value value) {
    if (value.state == LOCAL_OPTIMIZED_OUT)
        return (struct jdwp_value){JDWP_TAG_STRING,
                                   value.may_be_zero ? JDWP_ABSENT_OR_ZERO : JDWP_ABSENT_OPTIMIZED_OUT};
    if (value.state == LOCAL_REPLACED)
        return (struct jdwp_value){type_of_klass(server, value.replaced->klass)->value_tag, shared_id(server, value)};
    if (value.state == LOCAL_KNOWN && (value.type != 'L' || !value.bits))
        return (struct jdwp_value){(enum jdwp_tag)value.type, value.bits};
    struct klass *klass = value.state == LOCAL_KNOWN ? object_klass(server->vm, value.bits) : NULL;
    return klass ? (struct jdwp_value){type_of_klass(server, klass)->value_tag, shared_id(server, value)}
                 : (struct jdwp_value){JDWP_TAG_STRING, JDWP_ABSENT_UNREADABLE};
}

void write_tagged_object(struct request *request, uint64_t object) {
    jdwp_write_value(request->out,
                     value_for_client(request->server, (struct local_value){.type = 'L', .bits = object}));
}

void write_tagged_objects(struct request *request, const word_list *objects) {
    jdwp_write_int(request->out, (int32_t)objects->count);
    VECTOR_EACH (object, objects)
        write_tagged_object(request, *object);
}

void write_ids(struct buffer *out, const word_list *ids) {
    jdwp_write_int(out, (int32_t)ids->count);
    VECTOR_EACH (id, ids)
        jdwp_write_id(out, *id);
}

enum jdwp_error write_java_string(struct request *request, uint64_t string) {
    struct buffer text = {0};
    bool is_whole = !string || object_add_string(request->vm, string, SIZE_MAX, &text);
    jdwp_write_string(request->out, buffer_string(&text));
    buffer_free(&text);
    return is_whole ? JDWP_ERROR_NONE : JDWP_ERROR_ABSENT_INFORMATION;
}
