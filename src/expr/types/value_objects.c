#include "expr/types/value_objects.h"

#include "base/intern.h"

enum {
    ACC_IDENTITY = ACC_SUPER /* An old class file can lack it too, but not in a JVM that has value classes. */
};

struct pair {
    struct expr_value a, b;
};

/* Values can nest to any depth and share their parts, so there is no recursion, and no pair is opened twice. */
struct comparison {
    struct expr_host *host;
    VECTOR(struct pair) pending;
    struct interner opened;
    struct arena arena;
    member_vector fields;
    const char *absence; /* Why a part is missing, if one is. */
    bool differs;
};

static struct error *is_marked_as_value(struct expr_host *host, struct expr_class *class, bool *out) {
    *out = false;
    if (!class || class_is_array(class))
        return NULL;
    TRY(ASK(host, describe, class, EXPR_SHAPE));
    *out = (class->access & (ACC_IDENTITY | ACC_FINAL)) == ACC_FINAL;
    return NULL;
}

struct error *host_has_value_classes(struct expr_host *host, bool *out) {
    struct expr_class *box = NULL;
    TRY(ASK(host, find_class, "Ljava/lang/Integer;", NULL, &box));
    return is_marked_as_value(host, box, out);
}

/* Gives NULL unless both are of one value class. */
static struct error *find_shared_value_class(struct expr_host *host, uint64_t a, uint64_t b, struct expr_class **out) {
    struct expr_class *first, *second;
    bool is_value = false;
    TRY(ASK(host, class_of, a, &first));
    TRY(ASK(host, class_of, b, &second));
    if (first == second)
        TRY(is_marked_as_value(host, first, &is_value));
    if (is_value)
        TRY(host_has_value_classes(host, &is_value));
    *out = is_value ? first : NULL;
    return NULL;
}

static struct error *compare_objects(struct comparison *comparison, uint64_t a, uint64_t b) {
    struct expr_host *host = comparison->host;
    if (objects_are_same(host, a, b))
        return NULL;
    struct expr_class *class = NULL;
    /* A host that can run code has a live JVM to tell it which objects are the same. */
    if (a && b && !host->ops->invoke)
        TRY(find_shared_value_class(host, a, b, &class));
    comparison->differs = !class;
    if (!class)
        return NULL;
    struct interned *opened = intern(&comparison->opened, &comparison->arena, (uint64_t[]){a, b}, 2 * sizeof a);
    if (opened->value)
        return NULL;
    opened->value = class;
    comparison->fields.count = 0;
    TRY(class_list_instance_fields(host, class, &comparison->fields));
    VECTOR_EACH (field, &comparison->fields) {
        struct pair parts;
        TRY(ASK(host, read_fields, a, field, 1, &parts.a));
        TRY(ASK(host, read_fields, b, field, 1, &parts.b));
        VECTOR_PUSH(&comparison->pending, parts);
    }
    return NULL;
}

static struct error *compare(struct comparison *comparison, struct expr_value a, struct expr_value b) {
    if (a.kind == EXPR_ABSENT || b.kind == EXPR_ABSENT)
        comparison->absence = a.kind == EXPR_ABSENT ? a.text : b.text;
    else if (a.kind != b.kind)
        comparison->differs = true;
    else if (a.kind == EXPR_OBJECT)
        return compare_objects(comparison, a.object, b.object);
    else
        comparison->differs = memcmp(&a.integer, &b.integer, a.kind == 'F' ? sizeof a.single : sizeof a.integer) != 0;
    return NULL;
}

struct error *values_are_same(struct expr_host *host, struct expr_value a, struct expr_value b, bool *out) {
    struct comparison comparison = {.host = host};
    struct error *error = compare(&comparison, a, b);
    while (!error && !comparison.differs && comparison.pending.count) {
        struct pair parts = comparison.pending.items[--comparison.pending.count];
        error = compare(&comparison, parts.a, parts.b);
    }
    *out = !comparison.differs;
    if (!error && *out && comparison.absence)
        error = error_new(ERROR_UNSUPPORTED, "cannot tell whether the value objects are equal: a field is %s",
                          comparison.absence);
    VECTOR_FREE(&comparison.pending);
    VECTOR_FREE(&comparison.fields);
    interner_free(&comparison.opened);
    arena_free(&comparison.arena);
    return error;
}
