#include "debugger/program/method_names.h"

#include "base/cstring.h"

/* Gives what follows `name` in Scala's spelling of it, which has words for signs. NULL if it does not begin so. */
static const char *after_scala_name(const char *spelled, const char *name) {
    static const char signs[] = "~=<>!#%^&|*/+-:\\?@";
    static const char *const words[] = {"$tilde",   "$eq",    "$less",  "$greater", "$bang",  "$hash",
                                        "$percent", "$up",    "$amp",   "$bar",     "$times", "$div",
                                        "$plus",    "$minus", "$colon", "$bslash",  "$qmark", "$at"};
    for (; *name; name++) {
        const char *sign = strchr(signs, *name);
        if (sign ? !string_starts_with(spelled, words[sign - signs]) : *spelled != *name)
            return NULL;
        spelled += sign ? strlen(words[sign - signs]) : 1;
    }
    return spelled;
}

/* A private method that another class calls gets its class's name in front, and that of a value class an ending. */
static bool scala_calls_it(const struct expr_member *method, const char *name) {
    const char *qualified = strstr(method->name, "$$");
    const char *rest = after_scala_name(method->name, name);
    if (rest && (!*rest || string_equals(rest, "$extension")))
        return true;
    rest = qualified ? after_scala_name(qualified + 2, name) : NULL;
    return rest && !*rest;
}

/* It adds a hash if a value class is among the types, and the module's name if the function is internal. */
static bool kotlin_calls_it(const struct expr_member *method, const char *name) {
    if (!string_starts_with(method->name, name))
        return false;
    const char *rest = method->name + strlen(name);
    if (string_equals(rest, "$suspendImpl"))
        return true;
    if ((method->access & ACC_SYNTHETIC) || (*rest != '-' && *rest != '$'))
        return false;
    return !strchr(rest, '$') || !(method->access & ACC_PRIVATE);
}

bool method_is_called(const struct expr_member *method, const char *name) {
    const struct class *class = (const struct class *)method->holder;
    return string_equals(method->name, name) || (class_is_written_in(class, ".kt") && kotlin_calls_it(method, name)) ||
           (class_is_written_in(class, ".scala") && scala_calls_it(method, name));
}

/* Kotlin's is outer$name, and Scala's name$1. */
bool method_is_local_function(const struct expr_member *method, const char *name) {
    const struct class *class = (const struct class *)method->holder;
    const char *last = strrchr(method->name, '$');
    if (!last)
        return false;
    if (class_is_written_in(class, ".kt"))
        return (method->access & ACC_PRIVATE) && string_equals(last + 1, name);
    return class_is_written_in(class, ".scala") && after_scala_name(method->name, name) == last &&
           string_is_number(last + 1);
}
