#include "debugger/link/composite.h"

#include "base/log.h"
#include "debugger/link/replies.h"

#include <inttypes.h>

static void read_object(struct jdwp_reader *in, struct jvm_event *jvm_event) {
    jvm_event->object = jdwp_read_value(in).bits;
}

static bool read_jvm_event(struct jdwp_reader *in, struct arena *arena, struct jvm_event *jvm_event) {
    jvm_event->kind = jdwp_read_byte(in);
    jvm_event->request = jdwp_read_int(in);
    if (jvm_event->kind == JDWP_EVENT_VM_DEATH)
        return true;
    jvm_event->thread = jdwp_read_id(in);
    if (jvm_event->kind == JDWP_EVENT_VM_START || jvm_event->kind == JDWP_EVENT_THREAD_DEATH)
        return true;
    if (jvm_event->kind == JDWP_EVENT_CLASS_PREPARE) {
        jvm_event->location.tag = jdwp_read_byte(in);
        jvm_event->location.type = jdwp_read_id(in);
        jvm_event->signature = read_text(in, arena);
        jdwp_read_int(in);
        return strlen(jvm_event->signature) > 2;
    }
    jvm_event->location = jdwp_read_location(in);
    switch (jvm_event->kind) {
    case JDWP_EVENT_SINGLE_STEP:
    case JDWP_EVENT_BREAKPOINT:
    case JDWP_EVENT_METHOD_ENTRY:
        return true;
    case JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE:
        jvm_event->value = jdwp_read_value(in);
        return true;
    case JDWP_EVENT_EXCEPTION:
        read_object(in, jvm_event);
        jvm_event->catcher = jdwp_read_location(in);
        return true;
    case JDWP_EVENT_FIELD_ACCESS:
    case JDWP_EVENT_FIELD_MODIFICATION:
        jdwp_read_bytes(in, 1 + 2 * JDWP_ID_SIZE); /* The request tells which field it is. */
        read_object(in, jvm_event);
        if (jvm_event->kind == JDWP_EVENT_FIELD_MODIFICATION)
            jvm_event->value = jdwp_read_value(in);
        return true;
    default:
        return false; /* It was never asked for. */
    }
}

static void log_event(const struct jvm_event *event, enum jdwp_suspend_policy policy) {
    LOG("event of kind %d for request %d in thread %" PRIu64 ", at class %" PRIu64 " index %" PRId64 ", policy %d",
        event->kind, event->request, event->thread, event->location.type, event->location.index, policy);
}

bool composite_read(struct composite *composite, const struct incoming *incoming) {
    struct jdwp_reader in = {incoming->bytes, incoming->size, false};
    *composite = (struct composite){.policy = jdwp_read_byte(&in)};
    composite->count = jdwp_read_count(&in, 5);
    composite->items = arena_allocate(&composite->arena, composite->count, sizeof *composite->items);
    for (size_t i = 0; i < composite->count; i++) {
        if (!read_jvm_event(&in, &composite->arena, &composite->items[i]))
            return false;
        log_event(&composite->items[i], composite->policy);
    }
    return composite->count && !in.failed;
}
