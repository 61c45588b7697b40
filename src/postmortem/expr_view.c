#include "base/cstring.h"
#include "expr/types/signature.h"
#include "postmortem/expr_classes.h"

#include <inttypes.h>

/* No address has this bit. The rest of such a handle counts the view's scalar-replaced objects. */
#define REPLACED_BIT (UINT64_C(1) << 63)

static const struct replaced_object *replaced_behind(struct expr_host *host, uint64_t handle) {
    uint64_t index = handle ^ REPLACED_BIT;
    return index < view_of(host)->replaced.count ? view_of(host)->replaced.items[index] : NULL;
}

static uint64_t handle_of_replaced(struct view *view, const struct replaced_object *replaced) {
    uint64_t handle = (uintptr_t)map_get(&view->handle_by_replaced, (uintptr_t)replaced);
    if (!handle) {
        handle = view->replaced.count | REPLACED_BIT;
        VECTOR_PUSH(&view->replaced, replaced);
        map_put(&view->handle_by_replaced, (uintptr_t)replaced, (void *)handle);
    }
    return handle;
}

struct expr_value expr_view_value(struct expr_host *view, struct local_value value) {
    if (value.state == LOCAL_REPLACED)
        return (struct expr_value){.kind = EXPR_OBJECT, .object = handle_of_replaced(view_of(view), value.replaced)};
    if (value.state != LOCAL_KNOWN || !(value.type == EXPR_OBJECT || kind_is_primitive(value.type)))
        return (struct expr_value){.kind = EXPR_ABSENT,
                                   .text = value.state == LOCAL_KNOWN ? "unreadable" : local_absence(value)};
    struct expr_value known = {.kind = value.type, .object = value.type == 'Z' ? value.bits != 0 : value.bits};
    uint32_t narrow = (uint32_t)value.bits;
    if (value.type == 'F')
        memcpy(&known.single, &narrow, sizeof narrow);
    return known;
}

uint64_t expr_view_address(struct expr_value value) {
    return value.kind == EXPR_OBJECT && !(value.object & REPLACED_BIT) ? value.object : 0;
}

__attribute__((returns_nonnull)) static struct error *refuse_unreadable(uint64_t object) {
    return error_new(ERROR_CORRUPT, "the object at 0x%" PRIx64 " cannot be read", object);
}

static struct error *take_part(struct expr_host *host, uint64_t object, struct local_value value,
                               struct expr_value *out) {
    *out = expr_view_value(host, value);
    return value.state == LOCAL_UNREADABLE ? refuse_unreadable(object) : NULL;
}

static struct error *class_of(struct expr_host *host, uint64_t object, struct expr_class **out) {
    const struct replaced_object *replaced = replaced_behind(host, object);
    struct klass *klass = replaced ? replaced->klass : objects_class_of(view_of(host)->objects, object);
    if (!klass || (klass->is_array) != (*klass->name == '['))
        return refuse_unreadable(object);
    *out = view_class_of_klass(view_of(host), klass);
    return NULL;
}

static struct error *mirror_of(struct expr_host *host, struct expr_class *class, uint64_t *out) {
    *out = VIEW_ASK(view_of(host), mirror, klass_behind(class));
    return *out ? NULL
                : error_new(ERROR_CORRUPT, "the class %s has no readable mirror, which is where its statics lie",
                            klass_behind(class)->name);
}

static struct error *mirrored_class(struct expr_host *host, uint64_t mirror, struct expr_class **out) {
    struct klass *klass = objects_mirrored(view_of(host)->objects, mirror);
    *out = klass ? view_class_of_klass(view_of(host), klass) : NULL;
    return NULL;
}

static struct error *read_field(struct expr_host *host, uint64_t object, const struct expr_member *member,
                                struct expr_value *out) {
    const struct java_field *field = (const struct java_field *)member->id;
    const struct replaced_object *replaced = replaced_behind(host, object);
    if (replaced) {
        *out = expr_view_value(host, replaced_field(replaced, field));
        return NULL;
    }
    if (object) {
        const struct klass *klass = objects_class_of(view_of(host)->objects, object);
        while (klass && klass != klass_behind(member->holder))
            klass = klass->super;
        if (!klass)
            return refuse_unreadable(object);
    } else {
        TRY(mirror_of(host, member->holder, &object));
    }
    return take_part(host, object, VIEW_ASK(view_of(host), field, object, field), out);
}

static struct error *read_fields(struct expr_host *host, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out) {
    for (size_t i = 0; i < count; i++)
        TRY(read_field(host, object, fields[i], &out[i]));
    return NULL;
}

static struct error *array_length(struct expr_host *host, uint64_t array, int32_t *out) {
    const struct replaced_object *replaced = replaced_behind(host, array);
    uint32_t length = replaced ? replaced->count : 0;
    bool is_array = replaced || VIEW_ASK(view_of(host), length, array, &length);
    *out = (int32_t)length;
    return is_array ? NULL : refuse_unreadable(array);
}

static struct error *read_elements(struct expr_host *host, uint64_t array, char kind, int32_t first, int32_t count,
                                   struct expr_value *out) {
    struct expr_class *class = NULL;
    TRY(class_of(host, array, &class));
    if (!class || *class->signature != '[' || signature_kind(class->signature + 1) != kind ||
        !(kind == EXPR_OBJECT || kind_is_primitive(kind)))
        return refuse_unreadable(array);
    const struct replaced_object *replaced = replaced_behind(host, array);
    int32_t length;
    TRY(array_length(host, array, &length));
    if ((int64_t)first + count > length)
        return refuse_unreadable(array);
    for (int32_t i = 0; i < count; i++) {
        if (replaced)
            out[i] = expr_view_value(host, replaced->values[first + i]);
        else
            TRY(take_part(host, array, VIEW_ASK(view_of(host), element, array, first + i, kind), &out[i]));
    }
    return NULL;
}

static struct error *read_string(struct expr_host *host, uint64_t string, size_t enough, struct buffer *out) {
    const struct replaced_object *replaced = replaced_behind(host, string);
    struct local_value value = {replaced ? LOCAL_REPLACED : LOCAL_KNOWN, 'L', .bits = string, .replaced = replaced};
    if (VIEW_ASK(view_of(host), add_string, value, enough, out))
        return NULL;
    return replaced ? error_new(ERROR_UNSUPPORTED, "optimized out") : refuse_unreadable(string);
}

static struct error *read_local(struct expr_host *host, const struct expr_local *local, struct expr_value *out) {
    const struct view *view = view_of(host);
    *out = expr_view_value(host, local ? view->locals[local->slot].value : view->receiver->value);
    return NULL;
}

static void add_identity(struct expr_host *host, uint64_t object, struct buffer *out) {
    const struct replaced_object *replaced = replaced_behind(host, object);
    if (replaced)
        buffer_add_string(out, replaced->is_flat ? " (flat)" : " (scalar-replaced)");
    else
        buffer_printf(out, "@0x%" PRIx64, object);
}

static struct error *object_at(struct expr_host *host, uint64_t number, uint64_t *out) {
    *out = number;
    if (objects_class_of(view_of(host)->objects, number))
        return NULL;
    if (VIEW_ASK(view_of(host), has_lost, number))
        return refuse_unreadable(number);
    return error_new(ERROR_NOT_FOUND, "no object starts at 0x%" PRIx64 "%s", number,
                     view_of(host)->objects->is_live ? "; collections move objects, so work on a capture" : "");
}

static const struct expr_host_ops view_ops = {
    .read_local = read_local,
    .find_class = view_find_class,
    .each_class = view_each_class,
    .describe = view_describe,
    .is_initialized = view_is_initialized,
    .class_of = class_of,
    .mirror_of = mirror_of,
    .mirrored_class = mirrored_class,
    .read_fields = read_fields,
    .array_length = array_length,
    .read_elements = read_elements,
    .read_string = read_string,
    .add_identity = add_identity,
    .object_at = object_at,
};

struct expr_host *expr_view_open(struct objects *objects) {
    struct view *view = memory_allocate(1, sizeof *view);
    *view = (struct view){.host = {.ops = &view_ops, .lacks_interfaces = objects->values->lacks_interfaces},
                          .objects = objects};
    return &view->host;
}

void expr_view_close(struct expr_host *view) {
    struct view *inside = view_of(view);
    class_list_free(&inside->class_list);
    map_free(&inside->class_by_signature_hash);
    map_free(&inside->handle_by_replaced);
    map_free(&inside->class_by_klass);
    VECTOR_FREE(&inside->replaced);
    VECTOR_FREE(&inside->named_locals);
    arena_free(&inside->arena);
    arena_free(&view->arena);
    free(inside);
}

/* The value's own kind decides, should a damaged table of locals disagree with it. */
static const char *signature_of_local(const struct local *local) {
    const struct primitive_type *primitive = primitive_of_kind(local->value.type);
    if (local->signature && signature_kind(local->signature) == local->value.type &&
        (primitive ? !local->signature[1] : local->signature[1]))
        return local->signature;
    return primitive ? primitive->signature : OBJECT_SIGNATURE;
}

void expr_view_enter_frame(struct expr_host *view, struct klass *holder, struct frame_locals locals) {
    struct view *inside = view_of(view);
    inside->locals = locals.items;
    inside->named_locals.count = 0;
    view->frame = (struct expr_frame){.class = view_class_of_klass(inside, holder)};
    for (size_t i = 0; i < locals.count; i++) {
        const struct local *local = &locals.items[i];
        if (local->name && string_equals(local->name, "this")) {
            inside->receiver = local;
            view->frame.has_this = true;
            continue;
        }
        view->frame.lacks_names |= !local->name;
        VECTOR_PUSH(&inside->named_locals,
                    {.name = local->name ? local->name : arena_printf(&inside->arena, "slot%u", local->slot),
                     signature_of_local(local),
                     i});
    }
    view->frame.locals = inside->named_locals.items;
    view->frame.local_count = inside->named_locals.count;
    view->frame.has_nameless_locals = view->frame.lacks_names;
}

size_t expr_view_searches(struct expr_host *view) {
    return view_of(view)->searches;
}
