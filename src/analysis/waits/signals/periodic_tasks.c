/* An executor never runs a periodic task again once it has thrown, and tells only the task's future. */
#include "analysis/phrases.h"
#include "analysis/waits/inventory.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/signals/signals.h"

enum {
    FUTURE_HAS_FAILED = 3
};

void periodic_tasks_read(struct wait_reader *reader) {
    struct objects *objects = reader->objects;
    struct arena *arena = reader->arena;
    VECTOR_EACH (each, inventory_list(reader)) {
        uint64_t task = each->object;
        if (!objects_get(objects, task,
                         "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask.period") ||
            objects_get(objects, task, "java.util.concurrent.FutureTask.state") != FUTURE_HAS_FAILED)
            continue;
        uint64_t exception = objects_get(objects, task, "java.util.concurrent.FutureTask.outcome");
        const struct klass *klass = objects_class_of(objects, exception);
        bool is_shut_down = (int32_t)object_number(objects, objects_get(objects, task, "this$0"), "ctl") >= 0;
        if (!klass || is_shut_down)
            continue;
        const char *message = reader_text(reader, exception, "java.lang.Throwable.detailMessage");
        reader->graph->dead_task = arena_printf(
            arena, "a periodic task%s has thrown %s%s, so it is never run again",
            each->field ? arena_printf(arena, " (%s.%s)", phrase_simple_name(each->holder), each->field->name) : "",
            phrase_instance(arena, klass), message ? arena_printf(arena, " (\"%s\")", message) : "");
        reader_doubt(reader, WAIT_SIGNAL, reader->graph->dead_task);
        return;
    }
}
