#include "expr/signature.h"

#include "base/cstring.h"
#include "expr/print.h"

static const struct primitive_type primitives[] = {
    {"I", "int", "Ljava/lang/Integer;"},   {"J", "long", "Ljava/lang/Long;"},   {"Z", "boolean", "Ljava/lang/Boolean;"},
    {"D", "double", "Ljava/lang/Double;"}, {"F", "float", "Ljava/lang/Float;"}, {"C", "char", "Ljava/lang/Character;"},
    {"B", "byte", "Ljava/lang/Byte;"},     {"S", "short", "Ljava/lang/Short;"}, {"V", "void", "Ljava/lang/Void;"},
};

const struct primitive_type *primitive_of_kind(char kind) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (*primitives[i].signature == kind)
            return &primitives[i];
    return NULL;
}

const struct primitive_type *primitive_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (string_equals(primitives[i].name, name))
            return &primitives[i];
    return NULL;
}

const char *signature_skip(const char *signature) {
    signature += strspn(signature, "[");
    if (*signature == 'L')
        signature += strcspn(signature, ";");
    return signature + (*signature && *signature != ')');
}

const char *signature_result(const char *method_signature) {
    const char *close = strrchr(method_signature, ')');
    return close && close[1] ? close + 1 : "V";
}

char signature_unboxed(const char *signature) {
    if (!string_starts_with(signature, "Ljava/lang/"))
        return 0;
    for (size_t i = 0; *primitives[i].signature != EXPR_VOID; i++)
        if (string_equals(primitives[i].box, signature))
            return *primitives[i].signature;
    return 0;
}

bool kind_widens(char from, char to) {
    static const char order[] = "BSIJFD";
    if (from == to)
        return true;
    if (!kind_is_numeric(from) || !kind_is_numeric(to) || to == 'C')
        return false;
    return strchr(order, from == 'C' ? 'I' : from) <= strchr(order, to);
}

/* A hidden class has a dot and an address after its name, where Class.getName() has a slash. */
void expr_add_type_name(struct buffer *out, const char *signature, bool with_package) {
    size_t dimensions = strspn(signature, "[");
    const char *name = signature + dimensions;
    const struct primitive_type *primitive = primitive_of_kind(*name);
    if (primitive) {
        buffer_add_string(out, primitive->name);
    } else if (*name) {
        const char *start = with_package ? name + 1 : path_last_part(name + 1);
        for (const char *next = start; *next && *next != ';'; next++)
            buffer_add_char(out, *next == '/' ? '.' : *next == '.' ? '/' : *next);
    }
    while (dimensions--)
        buffer_add_string(out, "[]");
}

const char *signature_name(struct arena *arena, const char *signature) {
    struct buffer name = {0};
    expr_add_type_name(&name, signature, true);
    const char *copy = arena_copy_text(arena, name.data, name.length);
    buffer_free(&name);
    return copy;
}
