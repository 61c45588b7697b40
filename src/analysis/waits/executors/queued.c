/* What other sources ask about the tasks in executors' queues. */
#include "analysis/waits/executors/executor.h"
#include "analysis/waits/executors/executors.h"
#include "base/cstring.h"
#include "model/field_types.h"

enum {
    MOST_SEARCHED_TASKS = 2000,
    FARTHEST_DESCRIPTOR = 5
};

void executor_list_queued(struct wait_reader *reader, const struct thing *thing, size_t limit, word_list *out) {
    const struct executor *executor = thing->kind == WAIT_WORKER ? thing->data : NULL;
    if (executor && executor->kind->list_tasks && thing->is_bottleneck)
        executor->kind->list_tasks(reader->objects, executor->object, limit, out);
}

/* Collections are left out, as a server's lead to all of its connections. */
static bool leads_to_descriptor(struct objects *objects, uint64_t object, int64_t descriptor, int depth,
                                struct map *seen) {
    struct klass *klass = map_get(seen, object) ? NULL : objects_class_of(objects, object);
    if (!klass || klass->is_array)
        return false;
    if (string_equals(klass->name, "java.io.FileDescriptor"))
        return (int64_t)objects_get(objects, object, "fd") == descriptor;
    if (depth == FARTHEST_DESCRIPTOR || string_starts_with(klass->name, "java.util.") ||
        string_starts_with(klass->name, "java.lang."))
        return false;
    map_put(seen, object, seen);
    for (; klass; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (!(field->access & ACC_STATIC) && field_is_reference(field) &&
                leads_to_descriptor(objects, objects_read_field(objects, object, field), descriptor, depth + 1, seen))
                return true;
        }
    }
    return false;
}

const struct thing *executor_with_queued_socket(struct wait_reader *reader, int64_t descriptor) {
    const struct thing *found = NULL;
    struct map seen = {0};
    word_list tasks = {0};
    VECTOR_EACH (thing, &reader->graph->things) {
        tasks.count = 0;
        executor_list_queued(reader, *thing, MOST_SEARCHED_TASKS, &tasks);
        for (size_t i = 0; i < tasks.count && !found; i++)
            found = leads_to_descriptor(reader->objects, tasks.items[i], descriptor, 0, &seen) ? *thing : NULL;
    }
    VECTOR_FREE(&tasks);
    map_free(&seen);
    return found;
}
