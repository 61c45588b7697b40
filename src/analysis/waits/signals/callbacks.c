#include "analysis/waits/signals/callbacks.h"

enum {
    MOST_CALLBACKS = 200
};

static const struct store {
    const char *class_name, *field;
} STORES[] = {
    {"java.util.concurrent.CompletableFuture$Completion", "fn"},
    {"com.google.common.util.concurrent.AbstractFuture$Listener", "task"},
    {"io.netty.util.concurrent.DefaultPromise", "listeners"},
    {"io.netty.util.concurrent.DefaultPromise", "listener"},
};

uint64_t callback_kept_by(struct objects *objects, uint64_t object, struct klass *klass) {
    uint64_t callback = 0;
    for (const struct store *store = STORES; store < STORES + COUNT_OF(STORES) && !callback; store++)
        callback = klass_is_a(klass, store->class_name) ? objects_get(objects, object, store->field) : 0;
    return callback;
}

bool callbacks_have_giver(struct wait_reader *reader, struct touches *touches) {
    word_list owners = {0};
    bool is_found = false;
    for (const struct store *store = STORES; store < STORES + COUNT_OF(STORES) && !is_found; store++) {
        owners.count = 0;
        nearby_list_instances(reader, store->class_name, &owners);
        for (size_t i = 0; i < MIN_OF(owners.count, MOST_CALLBACKS) && !is_found; i++)
            is_found = touches_task_gives(touches, objects_get(reader->objects, owners.items[i], store->field));
    }
    VECTOR_FREE(&owners);
    return is_found;
}
