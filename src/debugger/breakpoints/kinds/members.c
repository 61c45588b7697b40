#include "debugger/breakpoints/kinds/members.h"

#include "base/cstring.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/program/class_names.h"
#include "debugger/program/code.h"
#include "debugger/program/method_names.h"
#include "debugger/program/places.h"
#include "debugger/program/source_maps.h"
#include "expr/print/print.h"

/* Takes one parameter off the list, without blanks or type arguments, and with [] for an ellipsis. */
static const char *take_parameter(const char *list, struct buffer *out) {
    out->length = 0;
    for (int nesting = 0; *list && (*list != ',' || nesting); list++) {
        nesting += *list == '<';
        if (!nesting && string_starts_with(list, "...")) {
            buffer_add_string(out, "[]");
            list += 2;
        } else if (!nesting && *list != ' ') {
            buffer_add_char(out, *list);
        }
        nesting -= *list == '>' && nesting;
    }
    return list + (*list == ',');
}

static bool takes_parameters(struct debugger *debugger, const struct expr_member *method, const char *list) {
    struct buffer given = {0}, declared = {0};
    bool is_same = true;
    size_t length;
    for (const char *next = method->signature + 1; is_same && (length = descriptor_length(next)); next += length) {
        list = take_parameter(list, &given);
        declared.length = 0;
        expr_add_type_name(&declared, arena_copy_text(&debugger->state.arena, next, length), true);
        is_same = given.length && class_name_matches(buffer_string(&given), buffer_string(&declared));
    }
    buffer_free(&given);
    buffer_free(&declared);
    return is_same && !list[strspn(list, " ")];
}

static const char *method_name(const struct point *point, const struct class *class) {
    bool is_constructor = string_equals(point->member, "new") || class_name_matches(point->member, class->name);
    return is_constructor ? "<init>" : point->member;
}

/* Scala and Kotlin add static methods that only call an object's, for Java's sake. Their own callers pass them by. */
static struct error *is_forwarder(struct debugger *debugger, const struct class *class,
                                  const struct expr_member *method, bool *is) {
    bool is_static = (method->access & ACC_STATIC) && *method->name != '<';
    *is = is_static && class_is_written_in(class, ".scala") && !string_ends_with(class->name, "$class") &&
          !strchr(method->name, '$');
    if (!is_static || !class_is_written_in(class, ".kt") || (method->access & ACC_NATIVE))
        return NULL;
    struct lines lines;
    TRY(method_lines(debugger, class, method->id, &lines));
    *is = !lines.count;
    return NULL;
}

/* Groovy adds an overload for each default argument, and Kotlin moves the body of an open suspend function. */
static struct error *calls_namesake(struct debugger *debugger, const struct class *class,
                                    const struct expr_member *method, bool *calls) {
    struct lines lines;
    struct bytecode code;
    struct constant_pool pool;
    if ((method->access & (ACC_ABSTRACT | ACC_NATIVE)) ||
        (!class_is_written_in(class, ".groovy") && !class_is_written_in(class, ".kt")))
        return NULL;
    TRY(method_lines(debugger, class, method->id, &lines));
    if (lines.count)
        return NULL;
    TRY(method_code(debugger, method, &code));
    if (!class_read_constants(debugger, class, &pool))
        return NULL;
    struct arena *arena = &debugger->state.arena;
    const char *own = arena_copy_text(arena, class->base.signature + 1, strlen(class->base.signature) - 2);
    const char *moved = arena_printf(arena, "%s$suspendImpl", method->name);
    BYTECODE_EACH(index, code) {
        struct constant_member callee;
        *calls |= code.bytes[index] >= OPCODE_INVOKEVIRTUAL && code.bytes[index] <= OPCODE_INVOKEINTERFACE &&
                  constant_pool_member(&pool, bytecode_pool_index(code, index), &callee) &&
                  constant_text_is(callee.owner, own) &&
                  (constant_text_is(callee.name, method->name) || constant_text_is(callee.name, moved));
    }
    constant_pool_free(&pool);
    return NULL;
}

static void warn_if_inline(struct debugger *debugger, struct point *point, const struct site *site) {
    if (method_is_inline(debugger, class_method(site->class, site->member)) && site->place.source_name)
        point_warn_once(debugger, point, 0,
                        arena_printf(&debugger->state.arena,
                                     "%s is inline, so Kotlin runs copies of it; to stop in those, break at %s:%d",
                                     site->place.method_name, path_last_part(site->place.source_name),
                                     site->place.line));
}

static bool is_default_method(const struct expr_member *method, const char *name) {
    return !(method->access & (ACC_ABSTRACT | ACC_STATIC | ACC_PRIVATE)) && method_is_called(method, name);
}

/* Returns through `found` whether the class declares such a method, even one without code. */
static struct error *find_declared(struct debugger *debugger, struct point *point, struct class *class,
                                   const char *name, bool (*is_meant)(const struct expr_member *, const char *),
                                   bool *found) {
    TRY(class_load_source_name(debugger, class));
    TRY(class_load_methods(debugger, class));
    for (size_t i = 0; i < class->base.method_count; i++) {
        const struct expr_member *method = &class->base.methods[i];
        if (!is_meant(method, name) || (method->access & ACC_BRIDGE) ||
            (point->parameters && !takes_parameters(debugger, method, point->parameters)))
            continue;
        *found = true;
        bool forwards;
        TRY(is_forwarder(debugger, class, method, &forwards));
        if (!forwards && !point->parameters)
            TRY(calls_namesake(debugger, class, method, &forwards));
        if (forwards)
            continue;
        size_t before = point->sites.count;
        struct site site = {.kind = JDWP_EVENT_BREAKPOINT, .class = class, .member = method->id};
        TRY(site_skip_prologue(debugger, &site));
        if (method->access & (ACC_ABSTRACT | ACC_NATIVE))
            point->shown.problem =
                arena_printf(&point->arena, "%s.%s is %s", class->name, name,
                             method->access & ACC_ABSTRACT ? "abstract; name a class that implements it"
                                                           : "native, and has no code to stop in");
        else
            TRY(point_add_site(debugger, point, site));
        if (point->sites.count > before && class_is_written_in(class, ".kt"))
            warn_if_inline(debugger, point, VECTOR_LAST(&point->sites));
    }
    return NULL;
}

/* The nearest interfaces come first, as their methods override the others'. */
static struct error *find_in_interfaces(struct debugger *debugger, struct point *point, class_list *classes,
                                        const char *name, bool *found) {
    for (size_t next = 0; next < MIN_OF(classes->count, (size_t)DEEPEST_HIERARCHY) && !*found; next++) {
        struct class *class = classes->items[next];
        TRY(class_load_shape(debugger, class));
        if (class->tag == JDWP_TYPE_TAG_INTERFACE)
            TRY(find_declared(debugger, point, class, name, is_default_method, found));
        for (size_t i = 0; i < class->base.interface_count; i++) {
            if (!class_list_has(classes, (struct class *)class->base.interfaces[i]))
                VECTOR_PUSH(classes, (struct class *)class->base.interfaces[i]);
        }
    }
    return NULL;
}

/* Fills `passed` with the classes that lack the method. */
static struct error *find_in_hierarchy(struct debugger *debugger, struct point *point, struct class *named,
                                       class_list *passed, bool *found) {
    const char *name = method_name(point, named);
    /* Its namesake may well override what a companion only inherits. */
    bool is_companion = !class_name_matches(point->class_name, named->name);
    for (struct class *class = named; class && passed->count < DEEPEST_HIERARCHY;
         class = (struct class *)class->base.super) {
        TRY(class_load_signature(debugger, class));
        if (is_companion && string_equals(class->name, "java.lang.Object"))
            break;
        TRY(find_declared(debugger, point, class, name, method_is_called, found));
        if (*found || *name == '<')
            return NULL;
        TRY(class_load_shape(debugger, class));
        VECTOR_PUSH(passed, class);
    }
    TRY(find_in_interfaces(debugger, point, passed, name, found));
    return *found ? NULL : find_declared(debugger, point, named, name, method_is_local_function, found);
}

struct error *point_find_method(struct debugger *debugger, struct point *point, struct class *class) {
    bool found = false;
    class_list passed = {0};
    struct error *error = find_in_hierarchy(debugger, point, class, &passed, &found);
    VECTOR_FREE(&passed);
    TRY(error);
    /* What is wrong with the class itself says more than that its companion lacks the method. */
    if (!found && (!point->shown.problem || class_name_matches(point->class_name, class->name)))
        point->shown.problem = arena_printf(&point->arena, "%s has no method %s", class->name,
                                            point->shown.spec.target + strlen(point->class_name) + 1);
    return NULL;
}

struct error *point_find_field(struct debugger *debugger, struct point *point, struct class *class) {
    const struct expr_member *field;
    TRY(class_field(debugger, class, point->member, &field));
    if (!field) {
        point->shown.problem = arena_printf(&point->arena, "%s has no field %s", class->name, point->member);
        return NULL;
    }
    struct site site = {JDWP_EVENT_FIELD_ACCESS, (struct class *)field->holder, field->id, .field = field};
    if (point->shown.spec.on_read)
        TRY(point_add_site(debugger, point, site));
    site.kind = JDWP_EVENT_FIELD_MODIFICATION;
    return point->shown.spec.on_write ? point_add_site(debugger, point, site) : NULL;
}
