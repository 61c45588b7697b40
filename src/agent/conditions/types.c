#include "agent/conditions/types.h"

#include "agent/jvm/members.h"
#include "agent/tables/classes.h"
#include "base/map.h"
#include "base/text.h"
#include "expr/types/signature.h"
#include "jdwp/packet.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    BUCKETS = 64
};

struct type {
    struct expr_class class;
    struct type *next;
    jint hash;
    atomic_uint described_parts;
    atomic_bool is_initialized;
};

struct lookup {
    const char *signature;
    struct expr_class *from, *found;
    struct lookup *next;
};

/* The chains only grow, at their heads, so that hits read them with no lock. */
struct types {
    _Atomic(struct type *) by_hash[BUCKETS];
    _Atomic(struct lookup *) lookups[BUCKETS];
    pthread_mutex_t lock;
    struct arena arena;
};

struct types *types_new(void) {
    struct types *types = memory_allocate(1, sizeof *types);
    pthread_mutex_init(&types->lock, NULL);
    return types;
}

void types_free(JNIEnv *env, struct types *types) {
    for (size_t i = 0; i < BUCKETS; i++)
        for (struct type *type = types->by_hash[i]; type; type = type->next)
            JNI(DeleteGlobalRef, types_java_class(&type->class));
    pthread_mutex_destroy(&types->lock);
    arena_free(&types->arena);
    free(types);
}

const char *types_copy_name(struct arena *arena, const char *name) {
    struct buffer text = {0};
    text_add_modified_utf8(&text, (const uint8_t *)name, strlen(name));
    const char *copy = arena_copy_text(arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}

static struct expr_class *known(JNIEnv *env, struct types *types, jclass class, jint *hash) {
    TOLERATE(JVMTI(GetObjectHashCode, class, hash), "0 will do as a hash");
    for (struct type *type = types->by_hash[(unsigned)*hash % BUCKETS]; type; type = type->next)
        if (type->hash == *hash && JNI(IsSameObject, class, types_java_class(&type->class)))
            return &type->class;
    return NULL;
}

static struct expr_class *add_locked(JNIEnv *env, struct types *types, jclass class) {
    jint hash = 0;
    JVMTI_OWNED char *signature = NULL;
    struct expr_class *found = known(env, types, class, &hash);
    if (found || JVMTI(GetClassSignature, class, &signature, NULL) || !signature[1])
        return found;
    struct type *type = ARENA_NEW(&types->arena, struct type);
    type->class.signature = types_copy_name(&types->arena, signature);
    type->class.id = (uintptr_t)JNI(NewGlobalRef, class);
    type->hash = hash;
    type->next = types->by_hash[(unsigned)hash % BUCKETS];
    types->by_hash[(unsigned)hash % BUCKETS] = type;
    return &type->class;
}

struct expr_class *types_of(JNIEnv *env, struct types *types, jclass type) {
    jint hash = 0;
    struct expr_class *class = known(env, types, type, &hash);
    if (class)
        return class;
    pthread_mutex_lock(&types->lock);
    class = add_locked(env, types, type);
    pthread_mutex_unlock(&types->lock);
    return class;
}

static jclass resolved_by(JNIEnv *env, jobject loader, class_list candidates) {
    jint count = 0;
    JVMTI_OWNED jclass *visible = NULL;
    TOLERATE(JVMTI(GetClassLoaderClasses, loader, &count, &visible), "the class is then not found");
    for (jint i = 0; i < count; i++)
        VECTOR_EACH (candidate, &candidates)
            if (JNI(IsSameObject, visible[i], *candidate))
                return *candidate;
    return NULL;
}

static jobject loader_of(jclass type) {
    jobject loader = NULL;
    TOLERATE(JVMTI(GetClassLoader, type, &loader), "the class is known to be valid");
    return loader;
}

static bool descends_from(JNIEnv *env, jobject loader, jobject ancestor) {
    struct field parent;
    if (!members_resolve_field(env, jvm.loader_class, "parent", "Ljava/lang/ClassLoader;", &parent))
        return false;
    while (loader && !JNI(IsSameObject, loader, ancestor))
        loader = JNI(GetObjectField, loader, parent.id);
    return JNI(IsSameObject, loader, ancestor);
}

/* The one that the loader has resolved, or the JDK's own. Failing those, a library's code may mean a class of the one
 * application below it. With NULL the evaluator asks the loader itself; where it cannot, a parent's class will do. */
static jclass choose(JNIEnv *env, struct expr_class *from, class_list candidates, bool must_guess) {
    jobject loader = from ? loader_of(types_java_class(from)) : NULL;
    jclass chosen = candidates.count ? resolved_by(env, loader, candidates) : NULL;
    if (chosen || candidates.count != 1)
        return chosen;
    jobject definer = loader_of(*candidates.items);
    bool is_related =
        !definer || descends_from(env, definer, loader) || (must_guess && descends_from(env, loader, definer));
    return is_related ? *candidates.items : NULL;
}

struct error *types_find(JNIEnv *env, struct types *types, const char *signature, struct expr_class *from,
                         bool must_guess, struct expr_class **out) {
    _Atomic(struct lookup *) *chain = &types->lookups[hash_bytes(signature, strlen(signature)) % BUCKETS];
    for (struct lookup *lookup = *chain; lookup; lookup = lookup->next) {
        if (lookup->from == from && !strcmp(lookup->signature, signature)) {
            *out = lookup->found;
            return NULL;
        }
    }
    struct arena scratch = {0};
    class_list candidates = classes_find(env, jdwp_modified_utf8(&scratch, signature, strlen(signature)));
    jclass chosen = choose(env, from, candidates, must_guess);
    VECTOR_FREE(&candidates);
    arena_free(&scratch);
    *out = chosen ? types_of(env, types, chosen) : NULL;
    if (!*out)
        return NULL;
    pthread_mutex_lock(&types->lock);
    struct lookup *lookup = ARENA_NEW(&types->arena, struct lookup);
    *lookup = (struct lookup){(*out)->signature, from, *out, *chain};
    *chain = lookup;
    pthread_mutex_unlock(&types->lock);
    return NULL;
}

/* Releases the JVM's copy. */
static const char *take_name(struct types *types, char *name) {
    const char *copy = types_copy_name(&types->arena, name ? name : "");
    jvmti_free(&name);
    return copy;
}

struct member_names {
    char *name, *signature, *generic;
};

static struct expr_member member_of(struct types *types, struct expr_class *holder, void *id, struct member_names names,
                                    jint access) {
    return (struct expr_member){.name = take_name(types, names.name),
                                .signature = take_name(types, names.signature),
                                .generic = take_name(types, names.generic),
                                .access = access,
                                .holder = holder,
                                .id = (uintptr_t)id};
}

static enum jdwp_error describe_shape(JNIEnv *env, struct types *types, struct expr_class *class) {
    jclass type = types_java_class(class);
    jint access, interface_count, field_count;
    JVMTI_OWNED jclass *interfaces = NULL;
    JVMTI_OWNED jfieldID *fields = NULL;
    CHECK_JVMTI(GetClassModifiers, type, &access);
    CHECK_JVMTI(GetImplementedInterfaces, type, &interface_count, &interfaces);
    CHECK_JVMTI(GetClassFields, type, &field_count, &fields);
    jclass super = JNI(GetSuperclass, type);
    class->access = access;
    class->super = super ? add_locked(env, types, super) : NULL;
    class->interfaces = arena_allocate(&types->arena, interface_count, sizeof *class->interfaces);
    for (jint i = 0; i < interface_count; i++)
        class->interfaces[class->interface_count++] = add_locked(env, types, interfaces[i]);
    class->fields = arena_allocate(&types->arena, field_count, sizeof *class->fields);
    for (jint i = 0; i < field_count; i++) {
        struct member_names names = {0};
        TOLERATE(JVMTI(GetFieldName, type, fields[i], &names.name, &names.signature, &names.generic),
                 "the VM has just listed it");
        TOLERATE(JVMTI(GetFieldModifiers, type, fields[i], &access), "the VM has just listed it");
        class->fields[class->field_count++] = member_of(types, class, fields[i], names, access);
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error describe_methods(struct types *types, struct expr_class *class) {
    jint count;
    JVMTI_OWNED jmethodID *methods = NULL;
    CHECK_JVMTI(GetClassMethods, types_java_class(class), &count, &methods);
    class->methods = arena_allocate(&types->arena, count, sizeof *class->methods);
    for (jint i = 0; i < count; i++) {
        struct member_names names = {0};
        TOLERATE(JVMTI(GetMethodName, methods[i], &names.name, &names.signature, &names.generic),
                 "the VM has just listed it");
        class->methods[class->method_count++] =
            member_of(types, class, methods[i], names, members_method_modifiers(methods[i]));
    }
    return JDWP_ERROR_NONE;
}

struct error *types_describe(JNIEnv *env, struct types *types, struct expr_class *class, enum expr_part part) {
    struct type *type = (struct type *)class;
    enum jdwp_error failure = JDWP_ERROR_NONE;
    if (LIKELY(type->described_parts & part))
        return NULL;
    pthread_mutex_lock(&types->lock);
    if (!(type->described_parts & part))
        failure = part == EXPR_SHAPE ? describe_shape(env, types, class) : describe_methods(types, class);
    if (!failure)
        type->described_parts |= part;
    pthread_mutex_unlock(&types->lock);
    if (!failure)
        return NULL;
    struct arena scratch = {0};
    struct error *error = error_new(ERROR_FAILED, "%s is loaded, but the program has not used it yet (%s)",
                                    signature_name(&scratch, class->signature), jdwp_error_name(failure));
    arena_free(&scratch);
    return error;
}

bool types_is_initialized(struct expr_class *class) {
    struct type *type = (struct type *)class;
    if (!type->is_initialized && classes_status(types_java_class(class)) & JVMTI_CLASS_STATUS_INITIALIZED)
        type->is_initialized = true;
    return type->is_initialized;
}
