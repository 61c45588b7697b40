#include "debugger/program/class_search.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"

enum {
    /* A tag, an id and a status. */
    CLASS_ENTRY_SIZE = 1 + JDWP_ID_SIZE + 4,
};

struct reply *ask_classes(struct debugger *debugger, const char *signature) {
    return ASK(debugger, &debugger->state, JDWP_VM_CLASSES_BY_SIGNATURE, TEXT(signature));
}

static struct class *read_class(struct debugger *debugger, struct jdwp_reader *in) {
    enum jdwp_type_tag tag = jdwp_read_byte(in);
    return class_of_id(debugger, tag, jdwp_read_id(in));
}

struct error *classes_named(struct debugger *debugger, const char *signature, class_list *classes) {
    struct jdwp_reader in;
    TRY(await(debugger, ask_classes(debugger, signature), &in));
    for (size_t left = jdwp_read_count(&in, CLASS_ENTRY_SIZE); left; left--) {
        struct class *class = read_class(debugger, &in);
        jdwp_read_int(&in);
        class_set_signature(debugger, class, signature);
        VECTOR_PUSH(classes, class);
    }
    return check_read(&in);
}

struct error *class_loader(struct debugger *debugger, const struct class *class, uint64_t *loader) {
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->lasting, JDWP_TYPE_CLASS_LOADER, ID(class->base.id)), &in));
    *loader = jdwp_read_id(&in);
    return check_read(&in);
}

struct error *class_is_of_jdk(struct debugger *debugger, const struct class *class, bool *is) {
    uint64_t loader;
    struct class *kind = NULL;
    TRY(class_loader(debugger, class, &loader));
    if (loader)
        TRY(object_class(debugger, loader, &kind));
    *is = !kind || string_equals(kind->name, "jdk.internal.loader.ClassLoaders$PlatformClassLoader") ||
          string_equals(kind->name, "sun.misc.Launcher$ExtClassLoader");
    return NULL;
}

static struct error *is_ancestor(struct debugger *debugger, uint64_t ancestor, uint64_t loader, bool *is) {
    struct expr_value parent = {.object = loader};
    for (int depth = 0; parent.object && parent.object != ancestor && depth < DEEPEST_HIERARCHY; depth++)
        TRY(object_field(debugger, parent.object, "parent", &parent));
    *is |= parent.object == ancestor;
    return NULL;
}

/* The only class of its name will do, unless it belongs to another application, such as a neighbour in one server. */
static struct error *is_related(struct debugger *debugger, uint64_t loader, uint64_t other, bool *is) {
    *is = !loader || !other;
    if (!*is)
        TRY(is_ancestor(debugger, other, loader, is));
    return *is ? NULL : is_ancestor(debugger, loader, other, is);
}

static struct error *choose_visible(struct debugger *debugger, const class_list *candidates, const struct class *from,
                                    struct class **chosen) {
    uint64_t loader = 0, other;
    if (from)
        TRY(class_loader(debugger, from, &loader));
    VECTOR_EACH (class, candidates) {
        TRY(class_loader(debugger, *class, &other));
        bool will_do = other == loader;
        if (!will_do && candidates->count == 1)
            TRY(is_related(debugger, loader, other, &will_do));
        *chosen = *class;
        if (will_do)
            return NULL;
    }
    struct jdwp_reader in = {0};
    if (loader)
        TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_LOADER_VISIBLE_CLASSES, ID(loader)), &in));
    for (size_t left = jdwp_read_count(&in, 1 + JDWP_ID_SIZE); left; left--) {
        *chosen = read_class(debugger, &in);
        VECTOR_EACH (class, candidates) {
            if (*class == *chosen)
                return NULL;
        }
    }
    /* The evaluator can have that loader load its own. */
    *chosen = NULL;
    return loader ? NULL
                  : error_new(ERROR_FAILED, "%zu class loaders have a class %s; select a frame of the one you mean",
                              candidates->count, candidates->items[0]->name);
}

struct error *class_named(struct debugger *debugger, const char *signature, const struct class *from,
                          struct class **class) {
    class_list candidates = {0};
    struct error *error = classes_named(debugger, signature, &candidates);
    *class = candidates.count ? candidates.items[0] : NULL;
    /* Only the JDK defines classes in java.*. */
    bool is_certain =
        candidates.count == 1 && (!from || string_starts_with(signature + strspn(signature, "["), "Ljava/"));
    if (!error && candidates.count && !is_certain)
        error = choose_visible(debugger, &candidates, from, class);
    VECTOR_FREE(&candidates);
    return error;
}

struct error *classes_loaded(struct debugger *debugger, class_list *classes) {
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_VM_ALL_CLASSES), &in));
    for (size_t left = jdwp_read_count(&in, CLASS_ENTRY_SIZE + 4); left && !in.failed; left--) {
        struct class *class = read_class(debugger, &in);
        if (class->name)
            jdwp_read_bytes(&in, jdwp_read_count(&in, 1));
        else
            class_set_signature(debugger, class, read_text(&in, &debugger->state.arena));
        if ((jdwp_read_int(&in) & JDWP_CLASS_PREPARED) && class->tag != JDWP_TYPE_TAG_ARRAY && *class->base.signature)
            VECTOR_PUSH(classes, class);
    }
    return check_read(&in);
}
