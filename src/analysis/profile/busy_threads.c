#include "analysis/profile/busy_threads.h"

#include "analysis/phrases.h"
#include "analysis/profile/hot_spots.h"
#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"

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
        struct busy_thread busy = {.load = each};
        if (each->doing && each->doing->stance.gap == GAP_NONE) {
            struct arena scratch = {0};
            profile_row_explain(profile, each->doing);
            struct java_thread thread = profile_row_thread(each->doing, &scratch);
            busy.state = each->kind == THREAD_NATIVE ? NULL : thread_state_name(&thread);
            busy.doing = arena_copy_string(&load->arena, name_doing(&scratch, each->doing, &thread));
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
