/*
 * The receivers of Kotlin's extension functions and lambdas, and of the methods of Groovy's traits. Each is a variable
 * to the JVM. In the source its members need no qualifier, and hide those of `this`.
 */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

#include <ctype.h>

/* Goes outward from `*local`, or begins with the innermost if that is NULL. Gives a NULL class after the last. */
static struct error *next_receiver(struct expr_host *host, const struct expr_local **local, struct expr_class **class) {
    const struct expr_frame *frame = &host->frame;
    *class = NULL;
    for (size_t i = *local ? (size_t)(*local - frame->locals) : frame->local_count; i && !*class;) {
        *local = &frame->locals[--i];
        if ((*local)->is_receiver)
            TRY(ASK(host, find_class, (*local)->signature, frame->class, class));
    }
    return NULL;
}

struct error *receiver_find(struct expr_host *host, const struct expr_class *wanted, const struct expr_local **local,
                            struct expr_class **class) {
    *local = NULL;
    do
        TRY(next_receiver(host, local, class));
    while (*class && wanted && *class != wanted);
    *local = *class ? *local : NULL;
    return NULL;
}

static struct error *has_method(struct expr_host *host, struct expr_class *class, const char *name, bool *out) {
    member_vector methods = {0};
    struct error *error = overloads_list(host, class, name, &methods);
    *out = methods.count;
    VECTOR_FREE(&methods);
    return error;
}

const char *getter_name(struct expr_host *host, const char *property) {
    if (string_starts_with(property, "is") && isupper((uint8_t)property[2]))
        return property;
    return arena_printf(&host->arena, "get%c%s", toupper((uint8_t)*property), property + 1);
}

struct error *receiver_find_field(struct expr_host *host, const char *name, bool takes_private, struct variable *out) {
    struct expr_class *class;
    for (const struct expr_local *local = NULL;;) {
        TRY(next_receiver(host, &local, &class));
        if (!class)
            return NULL;
        const struct expr_member *field;
        bool has_getter = false;
        TRY(class_find_field(host, class, name, &field));
        if (islower((uint8_t)*name))
            TRY(has_method(host, class, getter_name(host, name), &has_getter));
        if (field && (has_getter || takes_private || (field->access & ACC_PUBLIC))) {
            *out = (struct variable){.field = field, .scope = class};
            return NULL;
        }
        if (has_getter)
            return error_new(ERROR_NOT_FOUND, "%s is a property of %s that has no field; call %s()", name, local->name,
                             getter_name(host, name));
    }
}

struct error *receiver_find_method(struct expr_host *host, const char *name, struct expr_class **out) {
    bool has_one = false;
    for (const struct expr_local *local = NULL; !has_one;) {
        TRY(next_receiver(host, &local, out));
        if (!*out)
            break;
        TRY(has_method(host, *out, name, &has_one));
    }
    return NULL;
}
