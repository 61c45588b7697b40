#include "expr/types/classes.h"

#include "base/cstring.h"

/* Only a damaged hierarchy comes near it. */
enum {
    MOST_ANCESTORS = 2000
};

struct error *class_step_up(struct expr_host *host, struct expr_class **class, int *steps) {
    if ((*steps)++)
        *class = (*class)->super;
    if (*steps > MOST_ANCESTORS)
        return error_new(ERROR_CORRUPT, "a class is its own ancestor");
    if (*class && class_is_array(*class))
        *class = NULL;
    return *class ? ASK(host, describe, *class, EXPR_SHAPE) : NULL;
}

static bool is_listed(const class_vector *list, const struct expr_class *class) {
    VECTOR_EACH (each, list)
        if (*each == class)
            return true;
    return false;
}

struct error *class_list_ancestors(struct expr_host *host, struct expr_class *class, class_vector *out) {
    for (int steps = 0;;) {
        TRY(class_step_up(host, &class, &steps));
        if (!class)
            break;
        VECTOR_PUSH(out, class);
    }
    for (size_t i = 0; i < out->count && out->count < MOST_ANCESTORS; i++) {
        class = out->items[i];
        TRY(ASK(host, describe, class, EXPR_SHAPE));
        for (size_t k = 0; k < class->interface_count; k++)
            if (!is_listed(out, class->interfaces[k]))
                VECTOR_PUSH(out, class->interfaces[k]);
    }
    return NULL;
}

struct error *class_find_superclass(struct expr_host *host, struct expr_class *class, const char *signature,
                                    struct expr_class **out) {
    *out = class;
    if (string_equals(class->signature, signature))
        return NULL;
    for (int steps = 0;;) {
        TRY(class_step_up(host, out, &steps));
        if (!*out || string_equals((*out)->signature, signature))
            return NULL;
    }
}

struct error *class_find_ancestor(struct expr_host *host, struct expr_class *class, const char *signature,
                                  struct expr_class **out) {
    TRY(class_find_superclass(host, class, signature, out));
    class_vector ancestors = {0};
    struct error *error = *out ? NULL : class_list_ancestors(host, class, &ancestors);
    VECTOR_EACH (each, &ancestors)
        if (string_equals((*each)->signature, signature))
            *out = *each;
    VECTOR_FREE(&ancestors);
    return error;
}

static const struct expr_member *declared_field(const struct expr_class *class, const char *name, size_t length) {
    for (size_t i = 0; i < class->field_count; i++) {
        const char *each = class->fields[i].name;
        if (*each == *name && strncmp(each, name, length) == 0 && !each[length])
            return &class->fields[i];
    }
    return NULL;
}

static struct error *find_in_superclasses(struct expr_host *host, struct expr_class *class, const char *name,
                                          size_t length, const struct expr_member **out) {
    *out = NULL;
    for (int steps = 0; !*out;) {
        TRY(class_step_up(host, &class, &steps));
        if (!class)
            break;
        *out = declared_field(class, name, length);
    }
    return NULL;
}

struct error *class_find_field(struct expr_host *host, struct expr_class *class, const char *name,
                               const struct expr_member **out) {
    TRY(find_in_superclasses(host, class, name, strlen(name), out));
    class_vector ancestors = {0};
    struct error *error = *out ? NULL : class_list_ancestors(host, class, &ancestors);
    for (size_t i = 0; i < ancestors.count && !*out && !error; i++)
        *out = declared_field(ancestors.items[i], name, strlen(name));
    VECTOR_FREE(&ancestors);
    return error;
}

struct error *class_find_outer_field(struct expr_host *host, struct expr_class *class, const struct expr_member **out) {
    *out = NULL;
    TRY(ASK(host, describe, class, EXPR_SHAPE));
    for (size_t i = 0; i < class->field_count; i++) {
        const struct expr_member *field = &class->fields[i];
        if (string_starts_with(field->name, "this$") && *field->signature == 'L' && !(field->access & ACC_STATIC))
            *out = field;
    }
    return NULL;
}

static bool share_prefix(const char *a, size_t a_length, const char *b, size_t b_length) {
    return a_length == b_length && strncmp(a, b, a_length) == 0;
}

bool share_package(const struct expr_class *a, const struct expr_class *b) {
    return share_prefix(a->signature, path_last_part(a->signature) - a->signature, b->signature,
                        path_last_part(b->signature) - b->signature);
}

bool member_is_accessible(const struct expr_member *member, const struct expr_class *from) {
    if (member->access & ACC_PUBLIC || !from)
        return member->access & ACC_PUBLIC;
    const char *holder = member->holder->signature, *user = from->signature;
    if (member->access & ACC_PRIVATE)
        return share_prefix(holder, strcspn(holder, "$;"), user, strcspn(user, "$;"));
    if (share_package(member->holder, from))
        return true;
    /* The look-up that found the member has described these. */
    for (int steps = 0; member->access & ACC_PROTECTED && from && steps < MOST_ANCESTORS; from = from->super, steps++)
        if (from == member->holder)
            return true;
    return false;
}

const char *member_type(const struct expr_member *member) {
    bool is_method = *member->signature == '(';
    if (member->generic && *member->generic) {
        const char *generic = is_method ? signature_result(member->generic) : member->generic;
        if (generic[strspn(generic, "[")] == 'T')
            return NULL;
    }
    return is_method ? signature_result(member->signature) : member->signature;
}

struct error *class_find_first_field(struct expr_host *host, struct expr_class *class, const char *names,
                                     const struct expr_member **out) {
    return find_in_superclasses(host, class, names, strcspn(names, " "), out);
}

static const char *skip_name(const char *names) {
    names += strcspn(names, " ");
    return names + (*names == ' ');
}

struct error *class_has_fields(struct expr_host *host, struct expr_class *class, const char *names, bool *out) {
    for (*out = true; *names && *out; names = skip_name(names)) {
        const struct expr_member *field;
        TRY(class_find_first_field(host, class, names, &field));
        *out = field;
    }
    return NULL;
}

struct error *object_read(struct expr_host *host, uint64_t object, struct expr_class *class, const char *names,
                          struct expr_value *out) {
    if (!object)
        return error_new(ERROR_FAILED, "a part of the object is null: it is not constructed yet, or damaged");
    if (!class)
        TRY(ASK(host, class_of, object, &class));
    const struct expr_member *fields[MOST_NAMED_FIELDS];
    size_t count = 0;
    for (; *names && count < MOST_NAMED_FIELDS; names = skip_name(names), count++) {
        TRY(class_find_first_field(host, class, names, &fields[count]));
        if (!fields[count] || fields[count]->access & ACC_STATIC)
            return error_new(ERROR_UNSUPPORTED, "%s has no field %.*s in this JDK", class_name(host, class),
                             (int)strcspn(names, " "), names);
    }
    if (count)
        TRY(ASK(host, read_fields, object, fields, count, out));
    for (size_t i = 0; i < count; i++)
        if (out[i].kind == EXPR_ABSENT)
            return error_new(ERROR_UNSUPPORTED, "its %s is %s", fields[i]->name, out[i].text);
    return NULL;
}

struct error *class_list_instance_fields(struct expr_host *host, struct expr_class *class, member_vector *out) {
    for (int steps = 0;;) {
        TRY(class_step_up(host, &class, &steps));
        if (!class)
            break;
        for (size_t i = class->field_count; i--;)
            if (!(class->fields[i].access & ACC_STATIC))
                VECTOR_PUSH(out, &class->fields[i]);
    }
    VECTOR_REVERSE(out);
    return NULL;
}
