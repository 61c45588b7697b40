#include "model/class_names.h"

#include "base/buffer.h"

char *class_name_from_source(const char *given) {
    static const char *const primitives[] = {"Zboolean", "Bbyte", "Cchar",  "Sshort",
                                             "Iint",     "Jlong", "Ffloat", "Ddouble"};
    struct buffer name = {0};
    size_t length = strlen(given);
    for (; length > 2 && strncmp(given + length - 2, "[]", 2) == 0; length -= 2)
        buffer_add_char(&name, '[');
    for (size_t i = 0; i < COUNT_OF(primitives) && name.length; i++) {
        if (strlen(primitives[i]) == length + 1 && strncmp(primitives[i] + 1, given, length) == 0) {
            buffer_add_char(&name, primitives[i][0]);
            return buffer_take_string(&name);
        }
    }
    buffer_printf(&name, name.length ? "L%.*s;" : "%.*s", (int)length, given);
    /* A slash before a digit starts the suffix of a hidden class. */
    for (char *slash = name.data; (slash = strchr(slash, '/')); slash++)
        *slash = slash[1] >= '0' && slash[1] <= '9' ? '/' : '.';
    return buffer_take_string(&name);
}
