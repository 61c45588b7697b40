#include "expr/types/conversions.h"

#include "base/cstring.h"
#include "expr/print/print.h"
#include "expr/types/value_text.h"

struct error *value_signature(struct expr_host *host, struct expr_value value, const char **out) {
    struct expr_class *class = NULL;
    if (value.kind != EXPR_OBJECT) {
        *out = value.kind == EXPR_TEXT ? STRING_SIGNATURE : primitive_of_kind(value.kind)->box;
        return NULL;
    }
    if (value.object)
        TRY(ASK(host, class_of, value.object, &class));
    *out = class ? class->signature : NULL;
    return NULL;
}

struct error *value_class(struct expr_host *host, struct expr_value value, struct expr_class **out) {
    *out = NULL;
    if (value.kind == EXPR_OBJECT)
        return value.object ? ASK(host, class_of, value.object, out) : NULL;
    const char *signature;
    TRY(value_signature(host, value, &signature));
    return runtime_load_class(host, signature, NULL, out);
}

const char *operand_type_name(struct expr_host *host, const struct operand *operand) {
    const char *signature = operand->type;
    if (!operand_is_primitive(operand))
        error_free(value_signature(host, operand->value, &signature)); /* The static type will do in an error. */
    return signature ? signature_name(&host->arena, signature) : "null";
}

struct error *value_unbox(struct expr_host *host, struct expr_value value, struct expr_value *out) {
    *out = value;
    if (value.kind != EXPR_OBJECT || !value.object)
        return NULL;
    struct expr_class *class;
    TRY(ASK(host, class_of, value.object, &class));
    return signature_unboxed(class->signature) ? object_read(host, value.object, class, "value", out) : NULL;
}

struct error *value_read_string(struct expr_host *host, struct expr_value value, struct buffer *out, bool *is_string) {
    const char *signature;
    TRY(value_signature(host, value, &signature));
    *is_string = signature && string_equals(signature, STRING_SIGNATURE);
    if (value.kind == EXPR_TEXT)
        buffer_add_string(out, value.text);
    return *is_string && value.kind == EXPR_OBJECT ? ASK(host, read_string, value.object, SIZE_MAX, out) : NULL;
}

struct error *expr_add_string(struct expr_host *host, struct expr_value value, struct buffer *out) {
    if (value.kind == EXPR_VOID || value.kind == EXPR_ABSENT)
        return error_new(ERROR_FAILED, "the value is %s", value.kind == EXPR_VOID ? "void" : value.text);
    TRY(value_unbox(host, value, &value));
    bool is_string = false;
    if (value.kind == EXPR_OBJECT && value.object) {
        TRY(value_read_string(host, value, out, &is_string));
        if (is_string)
            return NULL;
        if (host->is_passive) {
            expr_print(host, value, (struct expr_limits){.depth = 2, .elements = 20, .characters = 200, .length = 1000},
                       out);
            return NULL;
        }
        TRY(runtime_call(host, OBJECT_SIGNATURE, "toString", "()" STRING_SIGNATURE, value.object, NULL, 0, &value));
        TRY(value_read_string(host, value, out, &is_string));
    }
    if (!is_string)
        add_plain_value(out, value);
    return NULL;
}

static struct error *make_string(struct expr_host *host, const struct operand *operand, struct expr_value *out) {
    if (!host->ops->new_string)
        return refuse_read_only("make a string");
    struct expr_value string = object_value(0);
    TRY(ASK(host, new_string, operand->value.text, &string.object));
    struct error *error = NULL;
    if (operand->is_constant)
        error = runtime_call(host, STRING_SIGNATURE, "intern", "()" STRING_SIGNATURE, string.object, NULL, 0, out);
    if (error || !operand->is_constant)
        *out = string;
    error_free(error); /* A thread that cannot run code can still be given a string. */
    return NULL;
}

struct error *value_find_box(struct expr_host *host, struct expr_value value, struct expr_value *out) {
    const char *box = primitive_of_kind(value.kind)->box, *simple = path_last_part(box);
    const char *holder = value.kind == 'Z' ? box
                                           : arena_printf(&host->arena, "%.*s$%.*sCache;", (int)strlen(box) - 1, box,
                                                          (int)strlen(simple) - 1, simple);
    struct expr_class *class = NULL;
    const struct expr_member *field = NULL;
    struct expr_value cache = object_value(0);
    int32_t length = 0;
    *out = cache;
    if (value.kind != 'F' && value.kind != 'D')
        TRY(ASK(host, find_class, holder, NULL, &class));
    if (class && runtime_link(host, class))
        TRY(class_find_field(host, class, value.kind != 'Z' ? "cache" : value.integer ? "TRUE" : "FALSE", &field));
    if (field)
        TRY(ASK(host, read_fields, 0, &field, 1, value.kind == 'Z' ? out : &cache));
    if (cache.object)
        TRY(ASK(host, array_length, cache.object, &length));
    int64_t lowest = value.kind == 'C' ? 0 : INT8_MIN;
    if (value.integer < lowest || value.integer >= lowest + length)
        return NULL;
    return ASK(host, read_elements, cache.object, EXPR_OBJECT, (int32_t)(value.integer - lowest), 1, out);
}

struct error *operand_to_object(struct expr_host *host, const struct operand *operand, struct expr_value *out) {
    struct expr_value value = operand->value;
    if (value.kind == EXPR_TEXT)
        return make_string(host, operand, out);
    if (value.kind == EXPR_OBJECT) {
        *out = value;
        return NULL;
    }
    if (host->is_passive) {
        TRY(value_find_box(host, value, out));
        if (out->object)
            return NULL;
    }
    const char *box = primitive_of_kind(value.kind)->box;
    return runtime_call(host, box, "valueOf", arena_printf(&host->arena, "(%c)%s", value.kind, box), 0, &value, 1, out);
}

struct error *type_is_subtype(struct expr_host *host, const char *sub, struct expr_class *near, const char *super,
                              bool *out) {
    for (; *sub == '[' && *super == '['; sub++)
        super++;
    bool are_references = sub[1] && super[1];
    *out = string_equals(sub, super) || (are_references && string_equals(super, OBJECT_SIGNATURE));
    if (*out || !are_references || *super == '[')
        return NULL;
    if (*sub == '[') {
        *out = string_equals(super, "Ljava/lang/Cloneable;") || string_equals(super, "Ljava/io/Serializable;");
        return NULL;
    }
    struct expr_class *class = NULL, *ancestor = NULL;
    if (near)
        TRY(class_find_ancestor(host, near, sub, &class));
    if (!class)
        TRY(runtime_load_class(host, sub, near ? near : host->frame.class, &class));
    if (class)
        TRY(class_find_ancestor(host, class, super, &ancestor));
    *out = ancestor;
    return NULL;
}

/* For a host that lacks interfaces, once no ancestor has the signature. */
static struct error *refuse_interface(struct expr_host *host, const char *signature, struct expr_class *from) {
    struct expr_class *class;
    TRY(ASK(host, find_class, signature, from, &class));
    if (class)
        TRY(ASK(host, describe, class, EXPR_SHAPE));
    if (!class || !(class->access & ACC_INTERFACE))
        return NULL;
    return error_new(ERROR_UNSUPPORTED,
                     "%s may be an interface, and a heap dump does not record who implements one; name a class",
                     signature_name(&host->arena, signature));
}

/* Two loaders can each have a class of that name. */
static struct error *class_descends_from(struct expr_host *host, struct expr_class *class, const char *signature,
                                         struct expr_class *from, bool *out) {
    struct expr_class *ancestor, *meant = NULL;
    TRY(class_find_ancestor(host, class, signature, &ancestor));
    if (!ancestor && host->lacks_interfaces)
        TRY(refuse_interface(host, signature, from));
    if (ancestor && from && !string_starts_with(signature, "Ljava/")) {
        if (string_equals(from->signature, signature))
            meant = from;
        else
            TRY(ASK(host, find_class, signature, from, &meant));
    }
    *out = ancestor && (!meant || meant == ancestor);
    return NULL;
}

struct error *value_is_instance(struct expr_host *host, struct expr_value value, const char *signature,
                                struct expr_class *from, bool *out) {
    *out = !value_is_null(value);
    if (!*out || string_equals(signature, OBJECT_SIGNATURE))
        return NULL;
    if (value.kind != EXPR_OBJECT) {
        const char *own;
        TRY(value_signature(host, value, &own));
        return type_is_subtype(host, own, NULL, signature, out);
    }
    struct expr_class *class;
    TRY(ASK(host, class_of, value.object, &class));
    if (!class_is_array(class))
        return class_descends_from(host, class, signature, from, out);
    TRY(type_is_subtype(host, class->signature, class, signature, out));
    const char *element = signature + strspn(signature, "[");
    if (!*out || *element != 'L' || string_starts_with(element, "Ljava/"))
        return NULL;
    TRY(runtime_require_class(host, class->signature + (element - signature), class, &class));
    return class_descends_from(host, class, element, from, out);
}

static struct error *refuse_conversion(struct expr_host *host, const char *verb, const struct operand *operand,
                                       const char *signature) {
    const char *from = operand_type_name(host, operand), *to = signature_name(&host->arena, signature);
    bool cast_would_do = kind_is_numeric(*signature) && operand_is_primitive(operand) && *operand->type != 'Z';
    return error_new(ERROR_FAILED, "cannot %s %s to %s%s", verb, from, to,
                     string_equals(from, to) ? ", which is of another class loader"
                     : cast_would_do         ? " without a cast"
                                             : "");
}

struct error *convert_for_assignment(struct expr_host *host, const struct operand *operand, const char *signature,
                                     struct expr_class *from, struct expr_value *out) {
    struct operand source = *operand;
    char wanted = unboxed_kind(signature);
    if (source.is_constant && operand_is_primitive(&source) && primitive_fits(source.value, wanted))
        source = primitive_operand(primitive_cast(source.value, wanted));
    if (!signature[1]) {
        TRY(value_unbox(host, source.value, out));
        if (!kind_is_primitive(wanted) || !kind_widens(out->kind, wanted))
            return refuse_conversion(host, "convert", operand, signature);
        *out = primitive_cast(*out, wanted);
        return NULL;
    }
    bool is_instance;
    TRY(value_is_instance(host, source.value, signature, from, &is_instance));
    if (!is_instance && !value_is_null(source.value))
        return refuse_conversion(host, "convert", operand, signature);
    return operand_to_object(host, &source, out);
}

static bool casts_to_primitive(const struct operand *operand, char from, char to) {
    if (operand_is_primitive(operand))
        return from == to || (kind_is_numeric(from) && kind_is_numeric(to));
    /* From Object or Number the cast is to the very box. */
    return !operand->type || signature_unboxed(operand->type) ? kind_widens(from, to) : from == to;
}

struct error *convert_by_cast(struct expr_host *host, struct operand *operand, const char *signature,
                              struct expr_class *from) {
    if (!signature[1]) {
        struct expr_value value;
        TRY(value_unbox(host, operand->value, &value));
        if (!casts_to_primitive(operand, value.kind, *signature))
            return refuse_conversion(host, "cast", operand, signature);
        *operand = primitive_operand(primitive_cast(value, *signature));
        return NULL;
    }
    bool is_instance;
    TRY(value_is_instance(host, operand->value, signature, from, &is_instance));
    if (!is_instance && !value_is_null(operand->value))
        return refuse_conversion(host, "cast", operand, signature);
    operand->type = signature;
    return NULL;
}
