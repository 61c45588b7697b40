#include "debugger/program/instances.h"

#include "debugger/link/replies.h"
#include "debugger/program/heap_walks.h"
#include "debugger/program/objects.h"
#include "debugger/program/thread_lists.h"
#include "debugger/session/ask.h"

static struct error *check_walk_is_safe(struct debugger *debugger) {
    word_list threads = {0};
    const char *obstacle = NULL;
    struct error *error = debugger->facts.has_our_agent ? NULL : threads_of_platform(debugger, &threads);
    if (!error)
        error = heap_walk_check(debugger, &threads, &obstacle);
    VECTOR_FREE(&threads);
    return obstacle && !error ? error_new(ERROR_FAILED, "%s", obstacle) : error;
}

/* Each question is a walk of the heap, so all classes are counted with one. */
struct error *instances_of_classes(struct debugger *debugger, const class_list *classes, size_t most, value_list *out,
                                   size_t *total) {
    if (!classes->count)
        return NULL;
    TRY(check_walk_is_safe(debugger));
    struct buffer ids = {0};
    VECTOR_EACH (class, classes)
        jdwp_write_id(&ids, (*class)->base.id);
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_VM_INSTANCE_COUNTS, INT(classes->count), BYTES(&ids));
    buffer_free(&ids);
    struct jdwp_reader counts, in;
    TRY(await(debugger, reply, &counts));
    jdwp_read_int(&counts);
    VECTOR_EACH (class, classes) {
        size_t count = jdwp_read_number(&counts, 8);
        *total += count;
        if (!count || out->count >= most)
            continue;
        TRY(await(debugger,
                  SEND(debugger, &debugger->state, JDWP_TYPE_INSTANCES, ID((*class)->base.id), INT(most - out->count)),
                  &in));
        for (size_t left = jdwp_read_count(&in, 1 + JDWP_ID_SIZE); left; left--)
            VECTOR_PUSH(out, value_from_jdwp(debugger, jdwp_read_value(&in)));
        TRY(check_read(&in));
    }
    return check_read(&counts);
}
