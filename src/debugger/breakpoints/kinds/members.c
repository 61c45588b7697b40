#include "debugger/breakpoints/kinds/members.h"

#include "base/cstring.h"
#include "classfile/descriptor.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/program/class_names.h"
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

static void warn_if_inline(struct debugger *debugger, struct point *point, const struct site *site) {
    if (method_is_inline(debugger, class_method(site->class, site->member)) && site->place.source_name)
        point_warn_once(debugger, point, 0,
                        arena_printf(&debugger->state.arena,
                                     "%s is inline, so Kotlin runs copies of it; to stop in those, break at %s:%d",
                                     site->place.method_name, path_last_part(site->place.source_name),
                                     site->place.line));
}

/* Returns through `found` whether the class declares such a method, even one without code. */
static struct error *find_declared(struct debugger *debugger, struct point *point, struct class *class,
                                   const char *name, bool *found) {
    TRY(class_load_source_name(debugger, class));
    TRY(class_load_methods(debugger, class));
    for (size_t i = 0; i < class->base.method_count; i++) {
        const struct expr_member *method = &class->base.methods[i];
        if (!string_equals(method->name, name) || (method->access & ACC_BRIDGE) ||
            (point->parameters && !takes_parameters(debugger, method, point->parameters)))
            continue;
        *found = true;
        bool forwards;
        TRY(is_forwarder(debugger, class, method, &forwards));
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

struct error *point_find_method(struct debugger *debugger, struct point *point, struct class *class) {
    const char *name = method_name(point, class);
    bool found = false;
    const char *class_name = class->name;
    for (int depth = 0; class && !found && depth < (*name == '<' ? 1 : DEEPEST_HIERARCHY); depth++) {
        TRY(find_declared(debugger, point, class, name, &found));
        if (!found)
            TRY(class_load_shape(debugger, class));
        class = (struct class *)class->base.super;
    }
    if (!found)
        point->shown.problem = arena_printf(&point->arena, "%s has no method %s", class_name,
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
