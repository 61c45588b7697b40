#include "analysis/profile/busy_threads.h"

#include "analysis/phrases.h"
#include "analysis/profile/hot_spots.h"
#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/occupation.h"
#include "base/cstring.h"

static const double IDLE_SHARE = 0.005; /* Of a core. It prints as 0%. */

/* It has no Java frames, or waits for references to clear. A finalizer that is stuck is no longer just a service. */
static bool is_service(const struct java_thread *thread) {
    bool has_frames = false, handles_references = false;
    for (size_t i = 0; i < thread->stack->count; i++) {
        const struct stack_frame *frame = &thread->stack->frames[i];
        if (frame->mode == MODE_NOT_JAVA)
            continue;
        if (!location_is_in_jdk(frame->location))
            return false;
        has_frames = true;
        handles_references |= string_starts_with(frame->location->method->holder->name, "java.lang.ref.");
    }
    return !has_frames || (handles_references && thread_occupation(thread) == OCCUPATION_IDLE);
}

static const char *name_doing(struct arena *arena, const struct profile_row *row, const struct java_thread *thread) {
    const struct stack_frame *own = stack_blamed_frame(thread->stack), *top = stack_top_java_frame(thread->stack);
    const char *carrying = thread->kind != THREAD_VIRTUAL ? ""
                           : *thread->name ? arena_printf(arena, "for %s: ", phrase_thread(arena, thread))
                                           : "for a virtual thread: ";
    if (!own)
        return row->wait;
    const char *place = phrase_location(arena, own->location);
    if (row->wait)
        return arena_printf(arena, "%s%s, in %s", carrying, row->wait, place);
    if (top == own)
        return arena_printf(arena, "%s%s", carrying, place);
    return arena_printf(arena, "%s%s > %s.%s", carrying, place, phrase_simple_name(top->location->method->holder),
                        top->location->method->name);
}

void busy_threads_list(struct profile *profile, struct jvm_load *load, busy_thread_list *out) {
    out->count = 0;
    VECTOR_EACH (each, &load->threads) {
        bool is_idle = each->cpu_seconds < IDLE_SHARE * load->seconds;
        struct busy_thread busy = {.load = each, .is_idle_service = is_idle && each->kind == THREAD_NATIVE};
        if (each->doing && each->doing->stance.gap == GAP_NONE) {
            struct arena scratch = {0};
            profile_row_explain(profile, each->doing);
            struct java_thread thread = profile_row_thread(each->doing, &scratch);
            busy.state = each->kind == THREAD_NATIVE ? NULL : thread_state_name(&thread);
            busy.doing = arena_copy_string(&load->arena, name_doing(&scratch, each->doing, &thread));
            busy.is_idle_service |= is_idle && is_service(&thread);
            arena_free(&scratch);
        }
        VECTOR_PUSH(out, busy);
    }
    busy_threads_sort(out, ORDER_BY_CPU);
}

static int compare_threads(const void *a, const void *b, void *context) {
    const struct busy_thread *first = a, *second = b;
    int order = 0;
    switch (*(enum thread_order *)context) {
    case ORDER_BY_ALLOCATION:
        order = COMPARE(second->load->allocated_bytes, first->load->allocated_bytes);
        break;
    case ORDER_BY_NAME:
        order = strverscmp(first->load->name, second->load->name);
        break;
    case ORDER_BY_STATE:
        order = strcmp(first->state ? first->state : "~", second->state ? second->state : "~");
        break;
    default:
        break;
    }
    order = order ? order : COMPARE(second->load->cpu_seconds, first->load->cpu_seconds);
    order = order ? order : COMPARE(first->load->kind, second->load->kind);
    return order ? order : COMPARE(first->load->target_id, second->load->target_id);
}

void busy_threads_sort(busy_thread_list *threads, enum thread_order order) {
    if (threads->count)
        qsort_r(threads->items, threads->count, sizeof *threads->items, compare_threads, &order);
}

uint64_t busy_threads_allocated(const struct jvm_load *load) {
    uint64_t sum = 0;
    VECTOR_EACH (thread, &load->threads)
        sum += MAX_OF(thread->allocated_bytes, 0);
    return sum;
}
