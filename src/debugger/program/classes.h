/* What is known of the JVM's classes. All of it lives as long as the session, and is fetched when first needed. */
#pragma once

#include "debugger/session/state.h"

enum {
    DEEPEST_HIERARCHY = 1000, /* A JVM that lies could have a loop. */
};

struct class {
    struct expr_class base; /* First, so that it can be cast back. */
    enum jdwp_type_tag tag;
    const char *name; /* As in java.util.Map$Entry. Set with the signature. */
    const char *source_name;
    const struct stratum *source_map; /* Or NULL. See source_maps.h. */
    bool has_source_map, has_source_name, has_shape, has_methods, is_initialized;
    struct reply *known_count; /* Of its redefinitions, when its code was first asked for. Or NULL. */
};

typedef VECTOR(struct class *) class_list;

/* Always sends. Only where redefinitions are counted: see redefinition/detection.h. */
struct reply *ask_redefinition_count(struct debugger *debugger, struct cache *cache, const struct class *class);
/* Never NULL, and the same for one id. It asks nothing. */
struct class *class_of_id(struct debugger *debugger, enum jdwp_type_tag tag, uint64_t id);
bool class_list_has(const class_list *classes, const struct class *class);
void class_set_signature(struct debugger *debugger, struct class *class, const char *signature);
struct error *class_load_signature(struct debugger *debugger, struct class *class) MUST_USE;
/* Each ask_ function sends the questions of its neighbour without waiting. */
void ask_class_shape(struct debugger *debugger, const struct class *class);
struct error *class_load_shape(struct debugger *debugger, struct class *class) MUST_USE;
void ask_class_methods(struct debugger *debugger, const struct class *class);
struct error *class_load_methods(struct debugger *debugger, struct class *class) MUST_USE;
void ask_class_source_name(struct debugger *debugger, const struct class *class);
struct error *class_load_source_name(struct debugger *debugger, struct class *class) MUST_USE;
/* After a redefinition. */
void classes_forget_code(struct debugger *debugger, const class_list *classes);
/* Among those that are loaded already. NULL if there is none. */
const struct expr_member *class_method(const struct class *class, uint64_t id);
/* Inherited ones too. Gives NULL if there is none. */
struct error *class_field(struct debugger *debugger, struct class *class, const char *name,
                          const struct expr_member **field) MUST_USE;
/* By the name of its source file, which must have been loaded. The ending is as in sources/languages.h. */
bool class_is_written_in(const struct class *class, const char *ending);
/* A compiler's method that has a line and none of its code: a bridge, an accessor, or plumbing of a Scala lambda. */
bool method_only_forwards(const struct expr_member *method);
/* One that works out the arguments which a caller in Kotlin or Scala has left out. */
bool method_gives_defaults(const struct expr_member *method);
/* A short name can mean files in several packages. */
bool classes_share_source(const struct class *a, const struct class *b);
