#include "debugger/host/host.h"

#include "base/text.h"
#include "expr/eval/arrivals.h"
#include "expr/print/print.h"
#include "jdwp/absent.h"

#include <inttypes.h>

enum {
    /* A longer string is fetched once, and only this much of it is kept. */
    LONG_STRING_BYTES = 64 << 10,
    MOST_BYTES_PER_UNIT = 3,
    OBJECT_ALIGNMENT = 8,
};

static struct debugger *session(struct expr_host *host) {
    return (struct debugger *)host;
}

struct expr_value host_take_value(struct debugger *debugger, struct jdwp_value value) {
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

struct jdwp_value host_give_value(struct expr_value value) {
    if (value.kind != 'F')
        return (struct jdwp_value){value.kind, value.object};
    uint32_t bits;
    memcpy(&bits, &value.single, sizeof bits);
    return (struct jdwp_value){JDWP_TAG_FLOAT, bits};
}

void host_pin_objects(struct debugger *debugger) {
    VECTOR_EACH (object, &debugger->unpinned) {
        POST(debugger, JDWP_OBJECT_DISABLE_COLLECTION, ID(*object));
        VECTOR_PUSH(&debugger->pinned, *object);
    }
    debugger->unpinned.count = 0;
}

static struct error *read_local(struct expr_host *host, const struct expr_local *local, struct expr_value *out) {
    struct debugger *debugger = session(host);
    struct reply *reply;
    TRY(ask_local(debugger, local, &reply));
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    if (local)
        jdwp_read_int(&in);
    *out = host_take_value(debugger, jdwp_read_value(&in));
    return check_read(&in);
}

static struct error *find_class(struct expr_host *host, const char *signature, struct expr_class *from,
                                struct expr_class **out) {
    struct class *class = session(host)->string_class;
    if (!class || strcmp(signature, class->base.signature) != 0)
        TRY(class_named(session(host), signature, (struct class *)from, &class));
    *out = class ? &class->base : NULL;
    return NULL;
}

static struct error *each_class(struct expr_host *host, void (*visit)(void *context, const char *signature),
                                void *context) {
    class_list classes = {0};
    struct error *error = classes_loaded(session(host), &classes);
    VECTOR_EACH (class, &classes)
        visit(context, (*class)->base.signature);
    VECTOR_FREE(&classes);
    return error;
}

static struct error *describe(struct expr_host *host, struct expr_class *class, enum expr_part part) {
    if (part & EXPR_METHODS)
        TRY(class_load_methods(session(host), (struct class *)class));
    return part & EXPR_SHAPE ? class_load_shape(session(host), (struct class *)class) : NULL;
}

static struct error *is_initialized(struct expr_host *host, struct expr_class *base, bool *out) {
    struct class *class = (struct class *)base;
    if (!class->is_initialized) {
        struct jdwp_reader in;
        TRY(await(session(host), ASK(session(host), &session(host)->state, JDWP_TYPE_STATUS, ID(base->id)), &in));
        class->is_initialized = jdwp_read_int(&in) & JDWP_CLASS_INITIALIZED;
    }
    /* Code of the class runs only once its initializer has begun. */
    *out = class->is_initialized || host->frame.class == base;
    return NULL;
}

static struct error *await_class(struct debugger *debugger, struct reply *reply, struct class **class) {
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    enum jdwp_type_tag tag = jdwp_read_byte(&in);
    *class = class_of_id(debugger, tag, jdwp_read_id(&in));
    TRY(check_read(&in));
    ask_class_shape(debugger, *class);
    return class_load_signature(debugger, *class);
}

struct error *host_class_of(struct debugger *debugger, uint64_t object, struct class **class) {
    uintptr_t tag = (uintptr_t)map_get(&debugger->objects, object);
    *class = debugger->string_class;
    if (tag == JDWP_TAG_STRING && *class)
        return NULL;
    if (tag == JDWP_TAG_ARRAY)
        ASK_OF_OBJECT(debugger, JDWP_ARRAY_LENGTH, ID(object));
    return await_class(debugger, ASK_OF_OBJECT(debugger, JDWP_OBJECT_REFERENCE_TYPE, ID(object)), class);
}

static struct error *class_of(struct expr_host *host, uint64_t object, struct expr_class **out) {
    struct class *class;
    TRY(host_class_of(session(host), object, &class));
    *out = &class->base;
    return NULL;
}

static struct error *mirror_of(struct expr_host *host, struct expr_class *class, uint64_t *out) {
    struct jdwp_reader in;
    TRY(await(session(host), ASK(session(host), &session(host)->state, JDWP_TYPE_CLASS_OBJECT, ID(class->id)), &in));
    *out = host_take_value(session(host), jdwp_read_untagged(&in, JDWP_TAG_CLASS_OBJECT)).object;
    return check_read(&in);
}

static struct error *mirrored_class(struct expr_host *host, uint64_t mirror, struct expr_class **out) {
    struct class *class;
    TRY(await_class(session(host), ASK_OF_OBJECT(session(host), JDWP_CLASS_OBJECT_REFLECTED_TYPE, ID(mirror)), &class));
    *out = &class->base;
    return NULL;
}

static struct error *read_fields(struct expr_host *host, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out) {
    if (!count)
        return NULL;
    struct buffer ids = {0};
    for (size_t i = 0; i < count; i++)
        jdwp_write_id(&ids, fields[i]->id);
    struct reply *reply = ASK_OF_OBJECT(session(host), object ? JDWP_OBJECT_GET_VALUES : JDWP_TYPE_GET_VALUES,
                                        ID(object ? object : fields[0]->holder->id), INT(count), BYTES(&ids));
    buffer_free(&ids);
    struct jdwp_reader in;
    TRY(await(session(host), reply, &in));
    jdwp_read_int(&in);
    for (size_t i = 0; i < count; i++)
        out[i] = host_take_value(session(host), jdwp_read_value(&in));
    return check_read(&in);
}

static struct error *array_length(struct expr_host *host, uint64_t array, int32_t *out) {
    struct jdwp_reader in;
    TRY(await(session(host), ASK_OF_OBJECT(session(host), JDWP_ARRAY_LENGTH, ID(array)), &in));
    *out = jdwp_read_int(&in);
    in.failed |= *out < 0;
    return check_read(&in);
}

static struct error *read_elements(struct expr_host *host, uint64_t array, char kind, int32_t first, int32_t count,
                                   struct expr_value *out) {
    struct jdwp_reader in;
    TRY(await(session(host), ASK_OF_OBJECT(session(host), JDWP_ARRAY_GET_VALUES, ID(array), INT(first), INT(count)),
              &in));
    jdwp_read_bytes(&in, 5);
    for (int32_t i = 0; i < count; i++)
        out[i] =
            host_take_value(session(host), kind == EXPR_OBJECT ? jdwp_read_value(&in) : jdwp_read_untagged(&in, kind));
    return check_read(&in);
}

static struct error *read_string(struct expr_host *host, uint64_t string, size_t enough, struct buffer *out) {
    struct debugger *debugger = session(host);
    const uint8_t *beginning = map_get(&debugger->long_strings, string);
    if (beginning && enough < LONG_STRING_BYTES / MOST_BYTES_PER_UNIT - 1) {
        text_add_modified_utf8(out, beginning, (enough + 1) * MOST_BYTES_PER_UNIT);
        return NULL;
    }
    /* It is noted for the next stop only once it is known to be short. */
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_STRING_VALUE, ID(string)), &in));
    size_t size = jdwp_read_count(&in, 1);
    TRY(check_read(&in));
    if (size < LONG_STRING_BYTES)
        ASK_OF_OBJECT(debugger, JDWP_STRING_VALUE, ID(string));
    else if (!beginning)
        map_put(&debugger->long_strings, string, arena_copy(&debugger->lasting.arena, in.next, LONG_STRING_BYTES));
    text_add_modified_utf8(out, in.next,
                           enough < size / MOST_BYTES_PER_UNIT ? (enough + 1) * MOST_BYTES_PER_UNIT : size);
    return NULL;
}

/* In a core an object's id is its address, unless the compiler has done away with the object. */
static void add_identity(struct expr_host *host, uint64_t object, struct buffer *out) {
    if (!session(host)->facts.is_read_only)
        buffer_printf(out, "@%" PRIu64, object);
    else if (object % OBJECT_ALIGNMENT)
        buffer_add_string(out, " (scalar-replaced)");
    else
        buffer_printf(out, "@0x%" PRIx64, object);
}

static struct error *object_at(struct expr_host *host, uint64_t number, uint64_t *out) {
    struct class *class;
    if (number)
        TRY(host_class_of(session(host), number, &class));
    *out = host_take_value(session(host), (struct jdwp_value){JDWP_TAG_OBJECT, number}).object;
    return NULL;
}

static bool settle(struct expr_host *host) {
    return await_deferred(session(host));
}

static struct expr_arrivals *arrivals(struct expr_host *host) {
    struct debugger *debugger = session(host);
    if (!debugger->arrivals_request) {
        struct reply *reply = session_request(
            debugger, (struct jdwp_request){.kind = JDWP_EVENT_CLASS_PREPARE, .policy = JDWP_SUSPEND_NONE});
        error_free(await_request(debugger, reply, &debugger->arrivals_request)); /* Then every hit searches anew. */
    }
    if (debugger->arrivals_request && !debugger->arrivals)
        debugger->arrivals = memory_allocate(1, sizeof *debugger->arrivals);
    return debugger->arrivals;
}

const struct expr_host_ops host_reading = {
    .read_local = read_local,
    .find_class = find_class,
    .each_class = each_class,
    .describe = describe,
    .is_initialized = is_initialized,
    .class_of = class_of,
    .mirror_of = mirror_of,
    .mirrored_class = mirrored_class,
    .read_fields = read_fields,
    .array_length = array_length,
    .read_elements = read_elements,
    .read_string = read_string,
    .arrivals = arrivals,
    .has_outer_local = host_has_outer_local,
    .add_identity = add_identity,
    .object_at = object_at,
    .settle = settle,
};

struct error *host_field(struct debugger *debugger, uint64_t object, const char *name, struct expr_value *value) {
    *value = (struct expr_value){.kind = EXPR_VOID};
    if (!object)
        return NULL;
    struct class *class;
    const struct expr_member *field;
    TRY(host_class_of(debugger, object, &class));
    TRY(class_field(debugger, class, name, &field));
    if (field && !(field->access & ACC_STATIC))
        TRY(read_fields(&debugger->host, object, &field, 1, value));
    if (value->kind == EXPR_ABSENT)
        *value = (struct expr_value){.kind = EXPR_VOID};
    return NULL;
}

const char *host_brief(struct debugger *debugger, struct expr_value value) {
    struct expr_summary summary;
    expr_summarize(&debugger->host, &value, 1, EXPR_IN_BRIEF, &summary);
    return summary.text;
}

struct error *host_identity(struct debugger *debugger, uint64_t object, struct arena *arena, const char **text) {
    struct class *class;
    TRY(host_class_of(debugger, object, &class));
    struct buffer identity = {0};
    add_identity(&debugger->host, object, &identity);
    *text = arena_printf(arena, "%s%s", class->name, buffer_string(&identity));
    buffer_free(&identity);
    return NULL;
}
