#include "analysis/waits/signals/tasks.h"

uint64_t task_unwrap(struct objects *objects, uint64_t task) {
    return objects_get(objects, task, "java.lang.Thread.target")
        ?: objects_get(objects, objects_get(objects, task, "java.lang.Thread.holder"), "task")
        ?: objects_get(objects, task, "java.util.concurrent.FutureTask.callable")
        ?: objects_get(objects, task, "java.util.concurrent.Executors$RunnableAdapter.task")
 ?: objects_get(objects, task, "io.netty.util.HashedWheelTimer$HashedWheelTimeout.task");
}

#define OBJECT "Ljava/lang/Object;"

const struct method *task_find_entry(struct inspector *inspector, const struct klass *klass) {
    static const struct {
        const char *name, *descriptor;
    } entries[] = {
        {"run", "()V"},
        {"call", "()" OBJECT},
        {"accept", "(" OBJECT ")V"},
        {"accept", "(" OBJECT OBJECT ")V"},
        {"apply", "(" OBJECT ")" OBJECT},
        {"apply", "(" OBJECT OBJECT ")" OBJECT},
        {"run", "(Lio/netty/util/Timeout;)V"},
        {"operationComplete", "(Lio/netty/util/concurrent/Future;)V"},
    };
    const struct method *method = NULL;
    for (size_t i = 0; i < COUNT_OF(entries) && !method; i++)
        method = inspector->find_method(inspector, klass, entries[i].name, entries[i].descriptor);
    return method;
}
