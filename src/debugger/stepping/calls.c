#include "debugger/stepping/calls.h"

#include "base/cstring.h"
#include "base/text.h"
#include "classfile/opcodes.h"
#include "debugger/program/class_search.h"
#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/session/session.h"
#include "debugger/stepping/groovy_calls.h"
#include "debugger/stepping/requests.h"

/* What a compiler calls of its own accord. */
static bool is_unwritten(const struct constant_member *callee) {
    static const char *const owners[] = {"kotlin/jvm/internal/Intrinsics",
                                         "scala/runtime/BoxesRunTime",
                                         "groovy/lang/Reference",
                                         "org/codehaus/groovy/runtime/BytecodeInterface8",
                                         "org/codehaus/groovy/runtime/ScriptBytecodeAdapter",
                                         "org/codehaus/groovy/runtime/ArrayUtil",
                                         "org/codehaus/groovy/runtime/GStringImpl",
                                         "org/codehaus/groovy/runtime/typehandling/DefaultTypeTransformation",
                                         "org/codehaus/groovy/runtime/typehandling/ShortTypeHandling"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        if (constant_text_is(callee->owner, owners[i]))
            return true;
    }
    return constant_text_is(callee->name, "$jacocoInit") || constant_text_is(callee->name, "$getCallSiteArray");
}

static const char *copy_name(struct arena *arena, struct constant_text name) {
    struct buffer text = {0};
    text_add_modified_utf8(&text, (const uint8_t *)name.bytes, name.length);
    char *copy = arena_printf(arena, "%s", buffer_string(&text));
    buffer_free(&text);
    for (char *slash = copy; (slash = strchr(slash, '/'));)
        *slash = '.';
    if (string_ends_with(copy, "$default"))
        *strrchr(copy, '$') = 0;
    return copy;
}

/* Returns whether the instruction is a call to offer. `site` is its name if it calls a site of Groovy's. */
static bool name_call(const struct class *class, const struct constant_pool *pool, struct bytecode code, size_t index,
                      struct constant_text site, struct arena *arena, struct debugger_call *call) {
    struct constant_member callee;
    if (site.length) {
        call->method_name = constant_text_is(site, "<$constructor$>") ? "new" : copy_name(arena, site);
        return true;
    }
    /* The method's name is an argument of the bootstrap method, which JDWP does not give. */
    if (code.bytes[index] == OPCODE_INVOKEDYNAMIC) {
        call->method_name = "(dynamic call)";
        return class_is_written_in(class, ".groovy") &&
               constant_pool_call_site(pool, bytecode_pool_index(code, index), &site) &&
               (constant_text_is(site, "invoke") || constant_text_is(site, "init"));
    }
    if (code.bytes[index] < OPCODE_INVOKEVIRTUAL || code.bytes[index] > OPCODE_INVOKEINTERFACE ||
        !constant_pool_member(pool, bytecode_pool_index(code, index), &callee) || is_unwritten(&callee))
        return false;
    call->class_name = copy_name(arena, callee.owner);
    call->method_name = constant_text_is(callee.name, "<init>") ? "new" : copy_name(arena, callee.name);
    call->descriptor = arena_copy_text(arena, callee.descriptor.bytes, callee.descriptor.length);
    bool is_boxing = string_starts_with(call->class_name, "java.lang.") && string_equals(call->method_name, "valueOf");
    return !is_boxing || !class_is_written_in(class, ".groovy");
}

static size_t count_namesakes(const struct debugger_call *from, const struct debugger_call *end, const char *name) {
    size_t count = 0;
    for (; from < end; from++)
        count += string_equals(from->method_name, name);
    return count;
}

/* Leaves the calls of the first copy, each with its twin. The second lacks the operators on primitive values. */
static void merge_copies(struct debugger_calls *calls, size_t second_copy) {
    struct debugger_call *first = calls->items, *second = first, *end = first + calls->count;
    while (second < end && (size_t)second->id <= second_copy)
        second++;
    if (second == first)
        return;
    for (struct debugger_call *call = first; call < second; call++) {
        size_t later = count_namesakes(call, second, call->method_name);
        if (count_namesakes(first, second, call->method_name) != count_namesakes(second, end, call->method_name))
            continue;
        for (struct debugger_call *twin = end; later; later -= string_equals(twin->method_name, call->method_name))
            call->twin = (--twin)->id;
    }
    calls->count = second - first;
}

struct error *debugger_list_calls(struct debugger *debugger, uint64_t thread, struct arena *arena,
                                  struct debugger_calls *calls) {
    session_enter(debugger);
    *calls = (struct debugger_calls){0};
    struct frame top;
    struct debugger_place place;
    TRY(frame_at(debugger, (struct debugger_frame){thread, 0}, &top));
    TRY(place_of(debugger, top.location, &place));
    if (!place.line)
        return NULL;
    const struct class *class = class_of_id(debugger, top.location.tag, top.location.type);
    struct lines lines;
    struct bytecode code;
    struct constant_pool pool;
    TRY(method_lines(debugger, class, top.location.method, &lines));
    TRY(method_code(debugger, class_method(class, top.location.method), &code));
    if (!class_read_constants(debugger, class, &pool))
        return error_new(ERROR_UNSUPPORTED, "the JVM does not give the constants of %s", class->name);
    const struct line_start *here = line_start_at(lines, MAX_OF(top.location.index, lines.items[0].index));
    struct groovy_calls groovy;
    struct error *error = groovy_read_calls(debugger, class, &pool, code, top.location.index, arena, &groovy);
    size_t end = groovy.second_copy && (int64_t)groovy.test < top.location.index ? groovy.second_copy : code.size;
    calls->items = arena_allocate(arena, code.size, sizeof *calls->items);
    BYTECODE_EACH(index, code) {
        struct debugger_call call = {.id = (int)index + 1};
        if (error || (int64_t)index < MAX_OF(top.location.index, here->index) || index >= end ||
            line_start_at(lines, (int64_t)index)->java_line != here->java_line ||
            !name_call(class, &pool, code, index, groovy.names[index], arena, &call))
            continue;
        calls->items[calls->count++] = call;
    }
    if (groovy.second_copy)
        merge_copies(calls, groovy.second_copy);
    constant_pool_free(&pool);
    return error;
}

static struct error *find_if_native(struct debugger *debugger, const struct debugger_call *call, bool *is_native) {
    const struct jdwp_location *origin = &debugger->step.origin;
    char *signature = arena_printf(&debugger->state.arena, "L%s;", call->class_name);
    for (char *dot = signature; (dot = strchr(dot, '.'));)
        *dot = '/';
    struct class *class;
    TRY(class_named(debugger, signature, class_of_id(debugger, origin->tag, origin->type), &class));
    for (int depth = 0; class && depth < DEEPEST_HIERARCHY; depth++, class = (struct class *)class->base.super) {
        TRY(class_load_shape(debugger, class));
        TRY(class_load_methods(debugger, class));
        for (size_t i = 0; i < class->base.method_count; i++) {
            const struct expr_member *method = &class->base.methods[i];
            if (string_equals(method->name, call->method_name) && string_equals(method->signature, call->descriptor)) {
                *is_native = method->access & ACC_NATIVE;
                return NULL;
            }
        }
    }
    return NULL;
}

void step_tell_of_missed_call(struct debugger *debugger) {
    const struct step *step = &debugger->step;
    if (!step->call.id)
        return;
    size_t height = step_height_now(debugger);
    struct frame caller = {0};
    bool is_native = false;
    /* Without the frame or the class, the reason is the general one. */
    if (height > step->height)
        error_free(frame_at(debugger, (struct debugger_frame){step->thread, height - step->height}, &caller));
    if (caller.location.method == step->origin.method && step_is_at_call(step, caller.location.index))
        return;
    if (!step->approaches_call && step->call.class_name)
        error_free(find_if_native(debugger, &step->call, &is_native));
    const char *text =
        arena_printf(&debugger->state.arena, "The step has not entered %s, because %s.", step->call.method_name,
                     step->approaches_call ? "the line has not made that call"
                     : is_native           ? "it is a native method"
                                           : "it has no line outside the skipped classes");
    session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = text});
}
