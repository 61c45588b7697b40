#include "expr/types/signature.h"

#include "base/cstring.h"
#include "expr/print/print.h"

#define PRIMITIVE(letter, signature, name, box) [(letter) - 'A'] = {signature, name, "Ljava/lang/" box ";"}

const struct primitive_type primitive_types['Z' - 'A' + 1] = {
    PRIMITIVE('B', "B", "byte", "Byte"),       PRIMITIVE('C', "C", "char", "Character"),
    PRIMITIVE('D', "D", "double", "Double"),   PRIMITIVE('F', "F", "float", "Float"),
    PRIMITIVE('I', "I", "int", "Integer"),     PRIMITIVE('J', "J", "long", "Long"),
    PRIMITIVE('S', "S", "short", "Short"),     PRIMITIVE('V', "V", "void", "Void"),
    PRIMITIVE('Z', "Z", "boolean", "Boolean"),
};

const struct primitive_type *primitive_named(const char *name) {
    for (const struct primitive_type *type = primitive_types; type < primitive_types + COUNT_OF(primitive_types);
         type++)
        if (type->name && string_equals(type->name, name))
            return type;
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
    for (const char *kind = "IJZDCFBS"; *kind; kind++)
        if (string_equals(primitive_types[*kind - 'A'].box, signature))
            return *kind;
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

/* A hidden class has a slash and a number after its name. From 15 on, its signature has a dot there. */
static bool ends_package(const char *next) {
    return *next == '/' && (next[1] < '0' || next[1] > '9');
}

void expr_add_type_name(struct buffer *out, const char *signature, bool with_package) {
    size_t dimensions = strspn(signature, "[");
    const char *name = signature + dimensions;
    const struct primitive_type *primitive = primitive_of_kind(*name);
    if (primitive) {
        buffer_add_string(out, primitive->name);
    } else if (*name) {
        const char *start = name + 1;
        for (const char *next = start; *next && !with_package; next++)
            start = ends_package(next) ? next + 1 : start;
        for (const char *next = start; *next && *next != ';'; next++)
            buffer_add_char(out, ends_package(next) ? '.' : *next == '.' ? '/' : *next);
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
