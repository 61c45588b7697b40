#include "analysis/heap/class_roles.h"

#include "base/cstring.h"

enum {
    ROLES_ARE_KNOWN = 128
};

/* Packages of collections and caches. Any other Map or Collection is recognised by its interface. */
static const char *const container_packages[] = {
    "java.util.concurrent.atomic.",
    "com.google.common.cache.",
    "com.google.common.collect.",
    "com.github.benmanes.caffeine.",
    "org.apache.commons.collections",
    "org.eclipse.collections.",
    "it.unimi.dsi.fastutil.",
    "org.jctools.",
    "io.netty.util.internal.shaded.org.jctools.",
    "scala.collection.",
    "kotlin.collections.",
    "clojure.lang.Persistent",
};

static bool is_of_core_library(const char *name) {
    return string_starts_with(name, "java.util.") || string_starts_with(name, "java.lang.");
}

bool class_is_nettys(const struct klass *klass, const char *name) {
    while (klass && !(string_ends_with(klass->name, name) && strstr(klass->name, "netty")))
        klass = klass->super;
    return klass;
}

static unsigned find_roles(struct heap *heap, const struct shape *shape) {
    const char *name = shape->klass->name;
    if (shape->klass->is_array)
        return shape->kind == SHAPE_PRIMITIVE_ARRAY ? 0 : ROLE_PLUMBING | ROLE_CONTAINER;
    if (string_equals(name, "java.lang.ThreadLocal$ThreadLocalMap$Entry"))
        return ROLE_PLUMBING | ROLE_CONTAINER | ROLE_THREAD_LOCAL_ENTRY;
    if (klass_is_a(shape->klass, "java.lang.ThreadLocal"))
        return ROLE_PLUMBING | ROLE_THREAD_LOCAL;
    if (strstr(name, "$$Lambda") || string_starts_with(name, "jdk.internal.vm.") ||
        class_is_nettys(shape->klass, ".buffer.ByteBuf"))
        return ROLE_PLUMBING;
    bool is_container = is_of_core_library(name) && strchr(name, '$');
    for (size_t i = 0; i < COUNT_OF(container_packages); i++)
        is_container |= string_starts_with(name, container_packages[i]);
    if (is_container || heap_class_implements(heap, shape, "java.util.Map") ||
        heap_class_implements(heap, shape, "java.util.Collection") ||
        heap_class_implements(heap, shape, "java.util.Map$Entry"))
        return ROLE_PLUMBING | ROLE_CONTAINER;
    return is_of_core_library(name) ? ROLE_PLUMBING : 0;
}

unsigned class_roles_of(struct class_roles *roles, const struct shape *shape) {
    if (!shape->is_loaded)
        return ROLE_PLUMBING;
    if (!roles->by_shape)
        roles->by_shape = memory_allocate(roles->heap->shapes.count, sizeof *roles->by_shape);
    if (!roles->by_shape[shape->index])
        roles->by_shape[shape->index] = ROLES_ARE_KNOWN | find_roles(roles->heap, shape);
    return roles->by_shape[shape->index] & ~ROLES_ARE_KNOWN;
}

bool class_roles_field_names_holder(struct class_roles *roles, const struct shape *owner,
                                    const struct java_field *field) {
    if (!field || class_roles_of(roles, owner) & ROLE_PLUMBING || string_starts_with(field->name, "this$"))
        return false;
    const struct klass *declarer = owner->klass;
    while (declarer && (uintptr_t)field - (uintptr_t)declarer->fields >= declarer->field_count * sizeof *field)
        declarer = declarer->super;
    return declarer && !is_of_core_library(declarer->name);
}

void class_roles_free(struct class_roles *roles) {
    free(roles->by_shape);
    roles->by_shape = NULL;
}

size_t class_name_lasting_length(const char *name) {
    const char *lambda = strstr(name, "$$Lambda");
    return lambda ? lambda - name + strlen("$$Lambda") : strcspn(name, "/");
}

uint64_t class_name_key(const char *name) {
    return hash_bytes(name, class_name_lasting_length(name));
}

uint64_t numbered_name_key(const char *name, size_t length) {
    uint64_t key = 1;
    for (size_t i = 0; i < length; i++) {
        if (name[i] < '0' || name[i] > '9')
            key = hash_word(key + (uint8_t)name[i]);
    }
    return key;
}
