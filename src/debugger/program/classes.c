#include "debugger/program/classes.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/session/ask.h"
#include "debugger/sources/languages.h"
#include "expr/print/print.h"

#include <assert.h>

enum {
    /* An id, three strings and the modifiers. */
    SMALLEST_MEMBER = JDWP_ID_SIZE + 16,
};

#define ASK_OF_CLASS(debugger, command, class) ASK(debugger, &(debugger)->lasting, command, ID((class)->base.id))

/* In HotSpot's agents a class and its Class object have one id. */
struct reply *ask_redefinition_count(struct debugger *debugger, struct cache *cache, const struct class *class) {
    assert(debugger->redefinitions.count_field);
    return SEND(debugger, cache, JDWP_OBJECT_GET_VALUES, ID(class->base.id), INT(1),
                ID(debugger->redefinitions.count_field));
}

/* Before anything is asked about the class's code, so that a later change shows. */
static void note_redefinition_count(struct debugger *debugger, struct class *class) {
    if (!debugger->redefinitions.count_field || class->known_count)
        return;
    class->known_count = ask_redefinition_count(debugger, &debugger->lasting, class);
    VECTOR_PUSH(&debugger->redefinitions.classes, class);
}

struct class *class_of_id(struct debugger *debugger, enum jdwp_type_tag tag, uint64_t id) {
    struct class *class = map_get(&debugger->classes, id);
    if (!class) {
        class = ARENA_NEW(&debugger->lasting.arena, struct class);
        *class = (struct class){.base.id = id, .tag = tag};
        map_put(&debugger->classes, id, class);
    }
    return class;
}

bool class_list_has(const class_list *classes, const struct class *class) {
    VECTOR_EACH (each, classes) {
        if (*each == class)
            return true;
    }
    return false;
}

void class_set_signature(struct debugger *debugger, struct class *class, const char *signature) {
    if (class->name)
        return;
    struct arena *arena = &debugger->lasting.arena;
    struct buffer name = {0};
    size_t length = strlen(signature);
    if (*signature == 'L' && length > 2) {
        /* A hidden class has a dot in its signature where its name has a slash. */
        for (const char *next = signature + 1; next < signature + length - 1; next++)
            buffer_add_char(&name, (char)(*next == '/' ? '.' : *next == '.' ? '/' : *next));
    } else {
        expr_add_type_name(&name, signature, true);
    }
    class->base.signature = arena_copy_text(arena, signature, length);
    class->name = arena_copy_text(arena, name.data, name.length);
    buffer_free(&name);
}

struct error *class_load_signature(struct debugger *debugger, struct class *class) {
    if (class->name)
        return NULL;
    struct jdwp_reader in;
    TRY(await(debugger, ASK_OF_CLASS(debugger, JDWP_TYPE_SIGNATURE, class), &in));
    const char *signature = read_text(&in, &debugger->state.arena);
    in.failed |= strlen(signature) < 2;
    TRY(check_read(&in));
    class_set_signature(debugger, class, signature);
    return NULL;
}

void ask_class_shape(struct debugger *debugger, const struct class *class) {
    if (!class->name)
        ASK_OF_CLASS(debugger, JDWP_TYPE_SIGNATURE, class);
    if (class->has_shape || class->tag == JDWP_TYPE_TAG_ARRAY)
        return;
    if (class->tag == JDWP_TYPE_TAG_CLASS)
        ASK_OF_CLASS(debugger, JDWP_CLASS_SUPERCLASS, class);
    ASK_OF_CLASS(debugger, JDWP_TYPE_INTERFACES, class);
    ASK_OF_CLASS(debugger, JDWP_TYPE_MODIFIERS, class);
    ASK_OF_CLASS(debugger, JDWP_TYPE_FIELDS_WITH_GENERIC, class);
}

static struct error *load_members(struct debugger *debugger, struct class *class, enum jdwp_command command,
                                  struct expr_member **members, size_t *member_count) {
    struct jdwp_reader in;
    TRY(await(debugger, ASK_OF_CLASS(debugger, command, class), &in));
    struct arena *arena = &debugger->lasting.arena;
    size_t count = jdwp_read_count(&in, SMALLEST_MEMBER);
    struct expr_member *items = arena_allocate(arena, count, sizeof *items);
    for (struct expr_member *member = items; member < items + count; member++) {
        member->holder = &class->base;
        member->id = jdwp_read_id(&in);
        member->name = read_text(&in, arena);
        member->signature = read_text(&in, arena);
        member->generic = read_text(&in, arena);
        member->access = (uint32_t)jdwp_read_int(&in);
    }
    TRY(check_read(&in));
    *members = items;
    *member_count = count;
    return NULL;
}

static struct error *load_supertypes(struct debugger *debugger, struct class *class) {
    struct jdwp_reader super_in = {0}, in;
    if (class->tag == JDWP_TYPE_TAG_CLASS)
        TRY(await(debugger, ASK_OF_CLASS(debugger, JDWP_CLASS_SUPERCLASS, class), &super_in));
    TRY(await(debugger, ASK_OF_CLASS(debugger, JDWP_TYPE_INTERFACES, class), &in));
    uint64_t super_id = jdwp_read_id(&super_in);
    struct class *super = super_id ? class_of_id(debugger, JDWP_TYPE_TAG_CLASS, super_id) : NULL;
    if (super)
        ask_class_shape(debugger, super);
    size_t count = jdwp_read_count(&in, JDWP_ID_SIZE);
    struct expr_class **interfaces = arena_allocate(&debugger->lasting.arena, count, sizeof *interfaces);
    for (size_t i = 0; i < count; i++) {
        interfaces[i] = &class_of_id(debugger, JDWP_TYPE_TAG_INTERFACE, jdwp_read_id(&in))->base;
        ask_class_shape(debugger, (struct class *)interfaces[i]);
    }
    TRY(check_read(&in));
    if (super)
        TRY(class_load_signature(debugger, super));
    for (size_t i = 0; i < count; i++)
        TRY(class_load_signature(debugger, (struct class *)interfaces[i]));
    class->base.super = super ? &super->base : NULL;
    class->base.interfaces = interfaces;
    class->base.interface_count = count;
    return NULL;
}

struct error *class_load_shape(struct debugger *debugger, struct class *class) {
    ask_class_shape(debugger, class);
    TRY(class_load_signature(debugger, class));
    if (class->has_shape || class->tag == JDWP_TYPE_TAG_ARRAY)
        return NULL;
    TRY(load_supertypes(debugger, class));
    struct jdwp_reader in;
    TRY(await(debugger, ASK_OF_CLASS(debugger, JDWP_TYPE_MODIFIERS, class), &in));
    class->base.access = (uint32_t)jdwp_read_int(&in);
    TRY(load_members(debugger, class, JDWP_TYPE_FIELDS_WITH_GENERIC, &class->base.fields, &class->base.field_count));
    class->has_shape = true;
    return NULL;
}

void ask_class_methods(struct debugger *debugger, const struct class *class) {
    note_redefinition_count(debugger, class_of_id(debugger, class->tag, class->base.id));
    if (!class->has_methods)
        ASK_OF_CLASS(debugger, JDWP_TYPE_METHODS_WITH_GENERIC, class);
}

struct error *class_load_methods(struct debugger *debugger, struct class *class) {
    note_redefinition_count(debugger, class);
    if (!class->has_methods)
        TRY(load_members(debugger, class, JDWP_TYPE_METHODS_WITH_GENERIC, &class->base.methods,
                         &class->base.method_count));
    class->has_methods = true;
    return NULL;
}

void ask_class_source_name(struct debugger *debugger, const struct class *class) {
    if (!class->name)
        ASK_OF_CLASS(debugger, JDWP_TYPE_SIGNATURE, class);
    if (!class->has_source_name)
        ASK_OF_CLASS(debugger, JDWP_TYPE_SOURCE_FILE, class);
}

struct error *class_load_source_name(struct debugger *debugger, struct class *class) {
    if (class->has_source_name)
        return NULL;
    TRY(class_load_signature(debugger, class));
    struct reply *reply = ASK_OF_CLASS(debugger, JDWP_TYPE_SOURCE_FILE, class);
    TRY(wire_wait(&debugger->wire, reply));
    class->has_source_name = true;
    if (reply->error)
        return NULL;
    struct jdwp_reader in = reply->body;
    const char *path = class->base.signature + 1, *slash = strrchr(path, '/');
    /* Up to JDK 14 the name of a hidden class ends in a slash and a number, but such a class has no source. */
    class->source_name = arena_printf(&debugger->lasting.arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path,
                                      read_text(&in, &debugger->state.arena));
    return NULL;
}

void classes_forget_code(struct debugger *debugger, const class_list *classes) {
    cache_forget(&debugger->lasting);
    cache_forget(&debugger->state);
    VECTOR_EACH (class, classes)
        (*class)->has_methods = (*class)->has_source_name = (*class)->has_source_map = false;
}

const struct expr_member *class_method(const struct class *class, uint64_t id) {
    for (size_t i = 0; i < class->base.method_count; i++) {
        if (class->base.methods[i].id == id)
            return &class->base.methods[i];
    }
    return NULL;
}

struct error *class_field(struct debugger *debugger, struct class *class, const char *name,
                          const struct expr_member **field) {
    *field = NULL;
    for (int depth = 0; class && depth < DEEPEST_HIERARCHY; class = (struct class *)class->base.super, depth++) {
        TRY(class_load_shape(debugger, class));
        for (size_t i = 0; i < class->base.field_count; i++) {
            if (strcmp(class->base.fields[i].name, name) == 0) {
                *field = &class->base.fields[i];
                return NULL;
            }
        }
    }
    return NULL;
}

bool class_is_written_in(const struct class *class, const char *ending) {
    return class->source_name && string_equals(source_language_ending(class->source_name), ending);
}

/* Scala puts the body of a lambda over primitives in apply$mcII$sp or the like, which apply calls. */
static bool has_specialized_body(const struct expr_class *class) {
    for (size_t i = 0; i < class->method_count; i++) {
        if (string_starts_with(class->methods[i].name, "apply$mc"))
            return true;
    }
    return false;
}

bool method_only_forwards(const struct expr_member *method) {
    if ((method->access & ACC_BRIDGE) ||
        ((method->access & ACC_SYNTHETIC) && string_starts_with(method->name, "access$")))
        return true;
    /* A class of Scala's reaches the method of a trait through this. */
    if ((method->access & ACC_STATIC) && string_ends_with(method->name, "$") && *method->name != '$' &&
        class_is_written_in((const struct class *)method->holder, ".scala"))
        return true;
    /* Before Java 11, a private constructor is reached through one with a further parameter. */
    if (string_equals(method->name, "<init>") && (method->access & ACC_SYNTHETIC) &&
        !strstr(method->signature, "ILkotlin/jvm/internal/DefaultConstructorMarker;)"))
        return true;
    return strstr(method->holder->signature, "$anonfun$") &&
           (string_equals(method->name, "<init>") ||
            (string_equals(method->name, "apply") && has_specialized_body(method->holder)));
}

bool method_gives_defaults(const struct expr_member *method) {
    return strstr(method->name, "$default$") ||
           ((method->access & ACC_SYNTHETIC) &&
            (string_ends_with(method->name, "$default") || string_equals(method->name, "<init>")));
}

bool classes_share_source(const struct class *a, const struct class *b) {
    return a == b || (a->source_name && b->source_name && string_equals(a->source_name, b->source_name));
}
