#include "debugger/redefinition/detection.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "classfile/bytecode.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

static const char CLASS[] = "Ljava/lang/Class;", INSTRUMENTATION[] = "Lsun/instrument/InstrumentationImpl;";
static const char FAILURE[] = "breakpoints may miss hits after another agent retransforms their class";

static bool is_told_by_agent(const struct debugger *debugger) {
    return debugger->features & JDWP_FEATURE_WATCH_REDEFINITIONS;
}

static struct error *plant_at_returns(struct debugger *debugger, const struct class *class, uint64_t method) {
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_METHOD_BYTECODES, ID(class->base.id), ID(method)), &in));
    struct bytecode code = {.size = jdwp_read_count(&in, 1)};
    code.bytes = in.next;
    BYTECODE_EACH(index, code) {
        if (!bytecode_returns(code, index))
            continue;
        struct jdwp_modifier place = {.kind = JDWP_MODIFIER_LOCATION_ONLY,
                                      .location = {class->tag, class->base.id, method, (int64_t)index}};
        struct jdwp_request request = {JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_EVENT_THREAD, 1, &place};
        int32_t id;
        TRY(await_request(debugger, session_request(debugger, request), &id));
        VECTOR_PUSH(&debugger->redefinitions.hooks, id);
    }
    return NULL;
}

static struct error *plant_hooks(struct debugger *debugger, struct class *class) {
    struct redefinition_watch *watch = &debugger->redefinitions;
    watch->instrumentation = class;
    VECTOR_EACH (hook, &watch->hooks)
        session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, hook);
    watch->hooks.count = 0;
    TRY(class_load_methods(debugger, class));
    for (size_t i = 0; i < class->base.method_count; i++) {
        const struct expr_member *method = &class->base.methods[i];
        if (string_equals(method->name, "retransformClasses") || string_equals(method->name, "redefineClasses"))
            TRY(plant_at_returns(debugger, class, method->id));
    }
    return NULL;
}

static struct error *find_count_field(struct debugger *debugger) {
    struct class *class;
    struct jdwp_reader in;
    TRY(class_named(debugger, CLASS, NULL, &class));
    if (!class)
        return NULL;
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_TYPE_FIELDS, ID(class->base.id)), &in));
    for (size_t left = jdwp_read_count(&in, JDWP_ID_SIZE); left; left--) {
        uint64_t id = jdwp_read_id(&in);
        if (string_equals(read_text(&in, &debugger->state.arena), "classRedefinedCount"))
            debugger->redefinitions.count_field = id;
        read_text(&in, &debugger->state.arena);
        jdwp_read_int(&in);
    }
    return check_read(&in);
}

struct error *redefinition_detection_begin(struct debugger *debugger) {
    if (is_told_by_agent(debugger))
        POST(debugger, JDWP_JLOUPE_WATCH_REDEFINITIONS);
    if (is_told_by_agent(debugger) || debugger->facts.is_read_only)
        return NULL;
    /* In this order the class cannot fall between the two. */
    struct jdwp_modifier name = {.kind = JDWP_MODIFIER_CLASS_MATCH, .pattern = "sun.instrument.InstrumentationImpl"};
    struct reply *reply =
        session_request(debugger, (struct jdwp_request){JDWP_EVENT_CLASS_PREPARE, JDWP_SUSPEND_EVENT_THREAD, 1, &name});
    ask_classes(debugger, INSTRUMENTATION);
    TRY(find_count_field(debugger));
    TRY(await_request(debugger, reply, &debugger->redefinitions.prepare_request));
    struct class *class;
    TRY(class_named(debugger, INSTRUMENTATION, NULL, &class));
    return class ? plant_hooks(debugger, class) : NULL;
}

void redefinition_detection_free(struct debugger *debugger) {
    cache_free(debugger, &debugger->redefinitions.counts);
    VECTOR_FREE(&debugger->redefinitions.classes);
    VECTOR_FREE(&debugger->redefinitions.hooks);
}

void redefinition_set_hooks(struct debugger *debugger, struct class *instrumentation) {
    session_warn(debugger, FAILURE, plant_hooks(debugger, instrumentation));
}

static void drop_poll(struct debugger *debugger) {
    struct redefinition_watch *watch = &debugger->redefinitions;
    cache_free(debugger, &watch->counts);
    watch->asked = NULL;
    watch->asked_count = 0;
    watch->last_poll = clock_seconds();
}

void redefinition_detection_renew(struct debugger *debugger, const class_list *classes) {
    struct class *instrumentation = debugger->redefinitions.instrumentation;
    drop_poll(debugger);
    VECTOR_EACH (class, classes) {
        if ((*class)->known_count)
            (*class)->known_count = ask_redefinition_count(debugger, &debugger->lasting, *class);
    }
    if (instrumentation && class_list_has(classes, instrumentation))
        redefinition_set_hooks(debugger, instrumentation);
}

/* A class that has been unloaded has no count, and needs no following. */
bool redefinition_has_changed(struct debugger *debugger, const struct class *class, struct reply *count) {
    struct jdwp_reader before, now;
    return await_if_any(debugger, class->known_count, &before) && await_if_any(debugger, count, &now) &&
           before.left == now.left && memcmp(before.next, now.next, now.left) != 0;
}

void redefinition_ask_counts(struct debugger *debugger) {
    struct redefinition_watch *watch = &debugger->redefinitions;
    drop_poll(debugger);
    watch->asked = arena_allocate(&watch->counts.arena, watch->classes.count, sizeof *watch->asked);
    VECTOR_EACH (class, &watch->classes)
        watch->asked[watch->asked_count++] = ask_redefinition_count(debugger, &watch->counts, *class);
}

void redefinition_take_counts(struct debugger *debugger, class_list *changed) {
    struct redefinition_watch *watch = &debugger->redefinitions;
    for (size_t i = 0; i < watch->asked_count; i++) {
        if (redefinition_has_changed(debugger, watch->classes.items[i], watch->asked[i]))
            VECTOR_PUSH(changed, watch->classes.items[i]);
    }
    drop_poll(debugger);
}

void redefinition_find_changed(struct debugger *debugger, class_list *changed) {
    redefinition_ask_counts(debugger);
    redefinition_take_counts(debugger, changed);
}
