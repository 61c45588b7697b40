#include "classfile/hierarchy.h"

#include "base/cstring.h"

enum {
    DEEPEST_HIERARCHY = 100
};

struct known_class {
    const struct interned *super;
    bool is_interface, is_ambiguous;
};

static struct interned *find(struct hierarchy *hierarchy, const char *name) {
    return intern(&hierarchy->classes, &hierarchy->arena, name, strlen(name));
}

void hierarchy_add(struct hierarchy *hierarchy, const char *name, const char *super, bool is_interface) {
    struct known_class class = {super ? find(hierarchy, super) : NULL, is_interface, false};
    struct interned *entry = find(hierarchy, name);
    struct known_class *earlier = entry->value;
    if (earlier)
        earlier->is_ambiguous |= earlier->super != class.super || earlier->is_interface != is_interface;
    else
        entry->value = arena_copy(&hierarchy->arena, &class, sizeof class);
}

void hierarchy_free(struct hierarchy *hierarchy) {
    interner_free(&hierarchy->classes);
    arena_free(&hierarchy->arena);
}

bool hierarchy_takes_anything(struct hierarchy *hierarchy, const char *name) {
    const struct known_class *class = find(hierarchy, name)->value;
    return string_equals(name, "java/lang/Object") || (class && class->is_interface && !class->is_ambiguous);
}

static const struct interned *super_of(const struct interned *entry) {
    const struct known_class *class = entry->value;
    return class && !class->is_ambiguous ? class->super : NULL;
}

const char *hierarchy_common_super(struct hierarchy *hierarchy, const char *first, const char *second) {
    const struct interned *left = find(hierarchy, first), *start = find(hierarchy, second);
    for (int i = 0; left && i < DEEPEST_HIERARCHY; i++, left = super_of(left)) {
        const struct interned *right = start;
        for (int j = 0; right && j < DEEPEST_HIERARCHY; j++, right = super_of(right)) {
            if (left == right)
                return left->bytes;
        }
    }
    return NULL;
}
