/* An `object` of Kotlin's or Scala's, whose members the source names as Java does static ones. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

/* Kotlin keeps an object in INSTANCE, and a companion in a field that is named as its class is. Scala has MODULE$. */
static bool holds_singleton(struct expr_host *host, const struct expr_member *field) {
    const char *holder = field->holder->signature;
    if ((field->access & (ACC_STATIC | ACC_FINAL)) != (ACC_STATIC | ACC_FINAL))
        return false;
    if (string_equals(field->name, "INSTANCE") || string_equals(field->name, "MODULE$"))
        return string_equals(field->signature, holder);
    return string_equals(field->signature,
                         arena_printf(&host->arena, "%.*s$%s;", (int)strlen(holder) - 1, holder, field->name));
}

static struct error *offers(struct expr_host *host, struct expr_class *class, const char *name, uint32_t access,
                            bool *out) {
    member_vector methods = {0};
    struct error *error = class ? overloads_list(host, class, name, &methods) : NULL;
    *out = false;
    VECTOR_EACH (method, &methods)
        *out |= ((*method)->access & ACC_STATIC) == access;
    VECTOR_FREE(&methods);
    return error;
}

struct error *singleton_find(struct expr_host *host, struct expr_class *class, const char *method,
                             const struct expr_member **out) {
    bool is_static, has_method;
    *out = NULL;
    if (class_is_array(class))
        return NULL;
    TRY(offers(host, class, method, ACC_STATIC, &is_static));
    TRY(ASK(host, describe, class, EXPR_SHAPE));
    for (size_t i = 0; class->fields && i < class->field_count && !is_static && !*out; i++) {
        struct expr_class *type;
        if (!holds_singleton(host, &class->fields[i]))
            continue;
        TRY(runtime_load_class(host, class->fields[i].signature, class, &type));
        TRY(offers(host, type, method, 0, &has_method));
        *out = has_method ? &class->fields[i] : NULL;
    }
    return NULL;
}
