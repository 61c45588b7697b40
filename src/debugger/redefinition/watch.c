#include "debugger/redefinition/watch.h"

#include "base/clock.h"
#include "debugger/redefinition/detection.h"
#include "debugger/redefinition/follow.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

static const double POLL_SECONDS = 1;

/* Frees the list. Returns whether there was anything in it. */
static bool follow(struct debugger *debugger, class_list *changed, enum redefinition_cause cause, uint64_t thread) {
    bool has_any = changed->count;
    if (has_any)
        redefinitions_follow(debugger, changed, cause, thread);
    VECTOR_FREE(changed);
    return has_any;
}

bool redefinition_watch_owns(const struct debugger *debugger, const struct jvm_event *jvm_event) {
    const struct redefinition_watch *watch = &debugger->redefinitions;
    bool owns = jvm_event->kind == JDWP_EVENT_CLASS_PREPARE &&
                (jvm_event->request == JDWP_REDEFINITION_REQUEST || jvm_event->request == watch->prepare_request);
    VECTOR_EACH (hook, &watch->hooks)
        owns |= *hook == jvm_event->request;
    return owns;
}

void redefinition_watch_serve(struct debugger *debugger, const struct composite *composite) {
    class_list changed = {0};
    enum redefinition_cause cause = REDEFINED_JUST_NOW;
    for (const struct jvm_event *each = composite->items; each < composite->items + composite->count; each++) {
        if (each->kind == JDWP_EVENT_VM_DEATH && each->request && debugger->redefinitions.count_field) {
            cause = REDEFINED_EARLIER;
            redefinition_find_changed(debugger, &changed);
        }
        if (!redefinition_watch_owns(debugger, each))
            continue;
        struct class *class = class_of_id(debugger, each->location.tag, each->location.type);
        if (each->kind == JDWP_EVENT_BREAKPOINT)
            redefinition_find_changed(debugger, &changed);
        else if (each->request == JDWP_REDEFINITION_REQUEST)
            VECTOR_PUSH(&changed, class);
        else
            redefinition_set_hooks(debugger, class);
    }
    follow(debugger, &changed, cause, composite->items[0].thread);
}

void redefinition_watch_check(struct debugger *debugger, struct jdwp_location location) {
    const struct class *class = location.type ? class_of_id(debugger, location.tag, location.type) : NULL;
    class_list changed = {0};
    if (class && class->known_count &&
        redefinition_has_changed(debugger, class, ask_redefinition_count(debugger, &debugger->state, class)))
        redefinition_find_changed(debugger, &changed);
    follow(debugger, &changed, REDEFINED_EARLIER, 0);
}

void redefinition_watch_catch_up(struct debugger *debugger) {
    class_list changed = {0};
    session_hold_if_instrumented(debugger);
    redefinition_find_changed(debugger, &changed);
    follow(debugger, &changed, REDEFINED_EARLIER, 0);
}

double redefinition_watch_deadline(const struct debugger *debugger) {
    const struct redefinition_watch *watch = &debugger->redefinitions;
    bool is_idle = !watch->classes.count || watch->asked || debugger->has_stop || debugger->has_ended;
    return is_idle ? 0 : watch->last_poll + POLL_SECONDS;
}

bool redefinition_watch_poll(struct debugger *debugger) {
    struct redefinition_watch *watch = &debugger->redefinitions;
    double deadline = redefinition_watch_deadline(debugger);
    if (deadline && clock_seconds() >= deadline)
        redefinition_ask_counts(debugger);
    if (!watch->asked_count || !watch->asked[watch->asked_count - 1]->has_come)
        return false;
    class_list changed = {0};
    redefinition_take_counts(debugger, &changed);
    if (!follow(debugger, &changed, REDEFINED_EARLIER, 0))
        return false;
    session_release(debugger);
    return true;
}
