#include "debugger/host/reading.h"

#include "base/text.h"
#include "debugger/host/enclosing.h"
#include "debugger/host/imports.h"
#include "debugger/host/scope.h"
#include "debugger/host/variables.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "expr/eval/prepared_counts.h"
#include "expr/print/print.h"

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

static struct error *read_local(struct expr_host *host, const struct expr_local *local, struct expr_value *out) {
    struct debugger *debugger = session(host);
    struct reply *reply;
    TRY(ask_local(debugger, local, &reply));
    if (!host->remark)
        host->remark = enclosing_doubt(debugger, local);
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    if (local)
        jdwp_read_int(&in);
    *out = value_from_jdwp(debugger, jdwp_read_value(&in));
    if (local && local->may_be_dropped && out->kind == EXPR_OBJECT && !out->object)
        *out = (struct expr_value){EXPR_ABSENT, .text = "null, or dropped at a suspension"};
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

static struct error *generic_of_class(struct expr_host *host, struct expr_class *class, const char **out) {
    struct debugger *debugger = session(host);
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->lasting, JDWP_TYPE_SIGNATURE_WITH_GENERIC, ID(class->id)), &in));
    read_text(&in, &host->arena);
    *out = read_text(&in, &host->arena);
    return check_read(&in);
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

static struct error *class_of(struct expr_host *host, uint64_t object, struct expr_class **out) {
    struct class *class;
    TRY(object_class(session(host), object, &class));
    *out = &class->base;
    return NULL;
}

static struct error *mirror_of(struct expr_host *host, struct expr_class *class, uint64_t *out) {
    struct jdwp_reader in;
    TRY(await(session(host), ASK(session(host), &session(host)->state, JDWP_TYPE_CLASS_OBJECT, ID(class->id)), &in));
    *out = value_from_jdwp(session(host), jdwp_read_untagged(&in, JDWP_TAG_CLASS_OBJECT)).object;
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
    return object_read_fields(session(host), object, fields, count, out);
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
            value_from_jdwp(session(host), kind == EXPR_OBJECT ? jdwp_read_value(&in) : jdwp_read_untagged(&in, kind));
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
        TRY(object_class(session(host), number, &class));
    *out = value_from_jdwp(session(host), (struct jdwp_value){JDWP_TAG_OBJECT, number}).object;
    return NULL;
}

static bool await_host_deferred(struct expr_host *host) {
    return await_deferred(session(host));
}

static struct expr_prepared_counts *prepared_counts(struct expr_host *host) {
    struct debugger *debugger = session(host);
    if (!debugger->prepared_counts_request) {
        struct reply *reply = session_request(
            debugger, (struct jdwp_request){.kind = JDWP_EVENT_CLASS_PREPARE, .policy = JDWP_SUSPEND_NONE});
        error_free(
            await_request(debugger, reply, &debugger->prepared_counts_request)); /* Then every hit searches anew. */
    }
    if (debugger->prepared_counts_request && !debugger->prepared_counts)
        debugger->prepared_counts = memory_allocate(1, sizeof *debugger->prepared_counts);
    return debugger->prepared_counts;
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
    .prepared_counts = prepared_counts,
    .has_outer_local = host_has_outer_local,
    .generic_of_class = generic_of_class,
    .list_imports = host_list_imports,
    .read_variable = host_read_variable,
    .write_variable = host_write_variable,
    .add_identity = add_identity,
    .object_at = object_at,
    .await_deferred = await_host_deferred,
};

const char *host_brief(struct debugger *debugger, struct expr_value value) {
    struct expr_summary summary;
    expr_summarize(&debugger->host, &value, 1, EXPR_IN_BRIEF, &summary);
    return summary.text;
}

struct error *host_identity(struct debugger *debugger, uint64_t object, struct arena *arena, const char **text) {
    struct class *class;
    TRY(object_class(debugger, object, &class));
    struct buffer identity = {0};
    add_identity(&debugger->host, object, &identity);
    *text = arena_printf(arena, "%s%s", class->name, buffer_string(&identity));
    buffer_free(&identity);
    return NULL;
}
