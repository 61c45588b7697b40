#include "debugger/program/objects.h"

#include "debugger/link/replies.h"
#include "debugger/session/ask.h"
#include "jdwp/absent.h"

struct expr_value value_from_jdwp(struct debugger *debugger, struct jdwp_value value) {
    if (value.tag == JDWP_TAG_STRING && debugger->facts.is_read_only && jdwp_absence_reason(value.bits))
        return (struct expr_value){.kind = EXPR_ABSENT, .text = jdwp_absence_reason(value.bits)};
    if (jdwp_tag_is_object(value.tag)) {
        if (value.bits && !map_get(&debugger->objects, value.bits)) {
            map_put(&debugger->objects, value.bits, (void *)(uintptr_t)value.tag);
            VECTOR_PUSH(&debugger->unpinned, value.bits);
        }
        return (struct expr_value){.kind = EXPR_OBJECT, .object = value.bits};
    }
    struct expr_value taken = {.kind = (char)value.tag, .integer = (int64_t)value.bits};
    if (value.tag == JDWP_TAG_FLOAT)
        memcpy(&taken.single, &(uint32_t){(uint32_t)value.bits}, sizeof taken.single);
    else if (value.tag == JDWP_TAG_BYTE || value.tag == JDWP_TAG_SHORT || value.tag == JDWP_TAG_INT) {
        uint64_t sign = UINT64_C(1) << (8 * jdwp_tag_size(value.tag) - 1);
        taken.integer = (int64_t)((value.bits ^ sign) - sign);
    }
    return taken;
}

struct jdwp_value value_to_jdwp(struct expr_value value) {
    if (value.kind != 'F')
        return (struct jdwp_value){value.kind, value.object};
    uint32_t bits;
    memcpy(&bits, &value.single, sizeof bits);
    return (struct jdwp_value){JDWP_TAG_FLOAT, bits};
}

void objects_pin(struct debugger *debugger) {
    VECTOR_EACH (object, &debugger->unpinned) {
        if (words_contain(&debugger->kept, *object))
            continue;
        POST(debugger, JDWP_OBJECT_DISABLE_COLLECTION, ID(*object));
        VECTOR_PUSH(&debugger->pinned, *object);
    }
    debugger->unpinned.count = 0;
}

/* Some agents count pins and some do not, so an object never has two. */
void object_keep(struct debugger *debugger, uint64_t object) {
    objects_pin(debugger);
    words_remove(&debugger->pinned, object);
    VECTOR_PUSH(&debugger->kept, object);
}

void object_let_go(struct debugger *debugger, uint64_t object) {
    value_from_jdwp(debugger, (struct jdwp_value){JDWP_TAG_OBJECT, object});
    objects_pin(debugger);
    words_remove(&debugger->kept, object);
    if (!words_contain(&debugger->kept, object))
        VECTOR_PUSH(&debugger->pinned, object);
}

struct error *await_class(struct debugger *debugger, struct reply *reply, struct class **class) {
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    enum jdwp_type_tag tag = jdwp_read_byte(&in);
    *class = class_of_id(debugger, tag, jdwp_read_id(&in));
    TRY(check_read(&in));
    ask_class_shape(debugger, *class);
    return class_load_signature(debugger, *class);
}

struct error *object_class(struct debugger *debugger, uint64_t object, struct class **class) {
    uintptr_t tag = (uintptr_t)map_get(&debugger->objects, object);
    *class = debugger->string_class;
    if (tag == JDWP_TAG_STRING && *class)
        return NULL;
    if (tag == JDWP_TAG_ARRAY)
        ASK_OF_OBJECT(debugger, JDWP_ARRAY_LENGTH, ID(object));
    return await_class(debugger, ASK_OF_OBJECT(debugger, JDWP_OBJECT_REFERENCE_TYPE, ID(object)), class);
}

struct error *object_read_fields(struct debugger *debugger, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out) {
    if (!count)
        return NULL;
    struct buffer ids = {0};
    for (size_t i = 0; i < count; i++)
        jdwp_write_id(&ids, fields[i]->id);
    struct reply *reply = ASK_OF_OBJECT(debugger, object ? JDWP_OBJECT_GET_VALUES : JDWP_TYPE_GET_VALUES,
                                        ID(object ? object : fields[0]->holder->id), INT(count), BYTES(&ids));
    buffer_free(&ids);
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    jdwp_read_int(&in);
    for (size_t i = 0; i < count; i++)
        out[i] = value_from_jdwp(debugger, jdwp_read_value(&in));
    return check_read(&in);
}

struct error *object_field(struct debugger *debugger, uint64_t object, const char *name, struct expr_value *value) {
    *value = (struct expr_value){.kind = EXPR_VOID};
    if (!object)
        return NULL;
    struct class *class;
    const struct expr_member *field;
    TRY(object_class(debugger, object, &class));
    TRY(class_field(debugger, class, name, &field));
    if (field && !(field->access & ACC_STATIC))
        TRY(object_read_fields(debugger, object, &field, 1, value));
    if (value->kind == EXPR_ABSENT)
        *value = (struct expr_value){.kind = EXPR_VOID};
    return NULL;
}
