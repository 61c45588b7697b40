/* The rows under a value in a variable tree. */
#include "base/cstring.h"
#include "expr/collections/collections.h"
#include "expr/print/printer.h"
#include "expr/types/conversions.h"

struct listing {
    struct expr_host *host;
    uint64_t object;
    int64_t first, count;
    enum collection_role role;
    bool can_get; /* get() with a literal key finds the entry, and changes nothing. */
    VECTOR(struct expr_child) children;
    struct error *error;
    struct error *(*list)(struct listing *listing, struct expr_class *class);
};

static bool is_hidden(const member_vector *fields, size_t index) {
    for (size_t i = index + 1; i < fields->count; i++)
        if (string_equals(fields->items[i]->name, fields->items[index]->name))
            return true;
    return false;
}

static struct error *list_fields(struct listing *listing, struct expr_class *class) {
    struct expr_host *host = listing->host;
    member_vector fields = {0};
    struct error *error = class_list_instance_fields(host, class, &fields);
    struct expr_value *values = memory_allocate(fields.count, sizeof *values);
    if (!error && fields.count)
        error = ASK(host, read_fields, listing->object, fields.items, fields.count, values);
    for (size_t i = 0; i < fields.count && !error; i++) {
        const struct expr_member *field = fields.items[i];
        struct expr_child child = {.name = field->name, .value = values[i], .key.kind = EXPR_VOID};
        child.place = (struct expr_place){
            .kind = EXPR_IN_FIELD, .signature = field->signature, .object = listing->object, .field = field};
        if (is_hidden(&fields, i))
            child.name = arena_printf(&host->arena, "%s (%s)", field->name, class_name(host, field->holder));
        else
            child.accessor = arena_printf(&host->arena, ".%s", field->name);
        VECTOR_PUSH(&listing->children, child);
    }
    free(values);
    VECTOR_FREE(&fields);
    return error;
}

static bool add_entry(void *context, const struct entry *entry) {
    struct listing *listing = context;
    VECTOR_PUSH(&listing->children,
                (struct expr_child){.value = entry->value, .key = entry->key, .place = entry->place});
    return true;
}

static struct error *list_elements(struct listing *listing, const char *element) {
    int32_t length;
    TRY(ASK(listing->host, array_length, listing->object, &length));
    int32_t first = (int32_t)MIN_OF(listing->first, length), count = (int32_t)MIN_OF(listing->count, length - first);
    if (count <= 0)
        return NULL;
    struct expr_value *values = memory_allocate(count, sizeof *values);
    struct error *error =
        ASK(listing->host, read_elements, listing->object, signature_kind(element), first, count, values);
    for (int32_t i = 0; i < count && !error; i++) {
        struct expr_place place = {
            .kind = EXPR_IN_ELEMENT, .index = first + i, .signature = element, .object = listing->object};
        const char *name = arena_printf(&listing->host->arena, "[%d]", first + i);
        VECTOR_PUSH(&listing->children, (struct expr_child){name, name, values[i], {.kind = EXPR_VOID}, place});
    }
    free(values);
    return error;
}

static struct error *list_entries(struct listing *listing, struct expr_class *class) {
    if (class_is_array(class))
        return list_elements(listing, class->signature + 1);
    struct collection collection;
    TRY(collection_open(listing->host, listing->object, class, &collection));
    listing->role = collection.role;
    listing->can_get = !collection.compares_identity && !collection.reorders_on_get && !collection.is_of_scala;
    if (collection.layout)
        TRY(collection_walk(listing->host, &collection, listing->first,
                            MIN_OF(listing->count, collection.size - listing->first), add_entry, listing));
    VECTOR_EACH (child, &listing->children) {
        if (child->place.kind == EXPR_IN_ELEMENT) {
            TRY(ASK(listing->host, class_of, child->place.object, &class));
            child->place.signature = class->signature + 1;
        }
    }
    return NULL;
}

static bool list_pass(void *context) {
    struct listing *listing = context;
    struct expr_class *class;
    error_free(listing->error); /* Only that of the last pass counts. */
    listing->children.count = 0;
    listing->error = ASK(listing->host, class_of, listing->object, &class);
    if (!listing->error)
        listing->error = listing->list(listing, class);
    return !listing->error;
}

static struct error *list_children(struct listing *listing, struct expr_value value, struct expr_children *out) {
    listing->object = value.kind == EXPR_OBJECT ? value.object : 0;
    if (listing->object)
        run_passes(listing->host, 0, list_pass, listing);
    out->count = listing->error ? 0 : listing->children.count;
    out->items = arena_copy(&listing->host->arena, listing->children.items, out->count * sizeof *out->items);
    VECTOR_FREE(&listing->children);
    return listing->error;
}

struct error *expr_named_children(struct expr_host *host, struct expr_value value, struct expr_children *out) {
    return list_children(&(struct listing){.host = host, .list = list_fields}, value, out);
}

/* NULL for a key that no literal gives. */
static const char *accessor_for_key(struct expr_host *host, const struct expr_summary *key) {
    static const char *const literal_types[] = {"java.lang.Integer", "java.lang.Character", "java.lang.Boolean"};
    bool is_long = string_equals(key->type, "java.lang.Long");
    bool is_literal = is_long || (string_equals(key->type, "java.lang.String") && string_ends_with(key->text, "\""));
    for (size_t i = 0; i < COUNT_OF(literal_types); i++)
        is_literal |= string_equals(key->type, literal_types[i]);
    return is_literal && !key->is_damaged ? arena_printf(&host->arena, ".get(%s%s)", key->text, is_long ? "L" : "")
                                          : NULL;
}

static void name_by_keys(struct expr_host *host, bool can_get, struct expr_children *children) {
    struct expr_value *keys = memory_allocate(children->count, sizeof *keys);
    struct expr_summary *summaries = memory_allocate(children->count, sizeof *summaries);
    for (size_t i = 0; i < children->count; i++)
        keys[i] = children->items[i].key;
    expr_summarize(host, keys, children->count, EXPR_IN_BRIEF, summaries);
    for (size_t i = 0; i < children->count; i++) {
        children->items[i].name = summaries[i].text;
        children->items[i].accessor = can_get ? accessor_for_key(host, &summaries[i]) : NULL;
    }
    free(keys);
    free(summaries);
}

struct error *expr_indexed_children(struct expr_host *host, struct expr_value value, int64_t first, int64_t count,
                                    struct expr_children *out) {
    struct listing listing = {.host = host, .first = MAX_OF(first, 0), .count = count, .list = list_entries};
    listing.first = MIN_OF(listing.first, INT32_MAX);
    TRY(list_children(&listing, value, out));
    if (listing.role == ROLE_MAP)
        name_by_keys(host, listing.can_get, out);
    for (size_t i = 0; i < out->count; i++) {
        long long index = listing.first + (long long)i;
        if (out->items[i].name)
            continue;
        out->items[i].name = arena_printf(&host->arena, "[%lld]", index);
        out->items[i].accessor =
            listing.role == ROLE_LIST && listing.can_get ? arena_printf(&host->arena, ".get(%lld)", index) : NULL;
    }
    return NULL;
}
