/* What `jcmd PID Thread.dump_to_file -format=json` writes. Numbers are strings in its first version. */
#include "formats/jstack/reader.h"

#include <json-c/json.h>

static struct json_object *member(struct json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

static const char *text_of(struct json_object *value) {
    return json_object_get_string(value) ?: "";
}

static size_t length_of(struct json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static struct lock *add_lock(struct jstack_reader *reader, enum lock_kind kind, struct json_object *identity) {
    struct lock *lock = thread_add_lock(reader, kind);
    lock_set_identity(reader, lock, text_of(identity), strlen(text_of(identity)));
    lock->frame = 0;
    return lock;
}

static void read_locks(struct jstack_reader *reader, struct json_object *thread) {
    struct json_object *blocker = member(thread, "parkBlocker"), *owned = member(thread, "monitorsOwned");
    if (blocker) {
        add_lock(reader, LOCK_PARKING, member(blocker, "object"));
        reader->draft->blocker_owner_id = json_object_get_int64(member(blocker, "owner"));
    }
    if (member(thread, "blockedOn"))
        add_lock(reader, LOCK_ENTERING, member(thread, "blockedOn"));
    if (member(thread, "waitingOn"))
        add_lock(reader, LOCK_WAITING, member(thread, "waitingOn"));
    for (size_t i = 0; i < length_of(owned); i++) {
        struct json_object *frame = json_object_array_get_idx(owned, i), *locks = member(frame, "locks");
        size_t depth = MIN_OF(json_object_get_uint64(member(frame, "depth")), MAX_OF(reader->frames.count, 1) - 1);
        for (size_t k = 0; k < length_of(locks); k++) {
            struct json_object *identity = json_object_array_get_idx(locks, k);
            add_lock(reader, identity ? LOCK_HELD : LOCK_ELIMINATED, identity)->frame = depth;
        }
    }
}

static void read_thread(struct jstack_reader *reader, struct json_object *thread) {
    const char *name = text_of(member(thread, "name"));
    struct draft *draft = thread_begin(reader, name, strlen(name));
    struct json_object *stack = member(thread, "stack");
    draft->thread.id = MAX_OF(json_object_get_int64(member(thread, "tid")), 0);
    draft->partner_id = json_object_get_int64(member(thread, "carrier"));
    thread_set_state(draft, text_of(member(thread, "state")));
    reader->dated.dump.lacks_locks &= !draft->has_state;
    for (size_t i = 0; i < length_of(stack); i++) {
        if (!thread_add_frame(reader, text_of(json_object_array_get_idx(stack, i))))
            draft->thread.problem = "a frame is not understood";
    }
    /* Before JDK 25 only the oldest frame tells a virtual thread. */
    if (json_object_get_boolean(member(thread, "virtual")) ||
        (reader->frames.count &&
         method_is(VECTOR_LAST(&reader->frames)->location->method, "java.lang.VirtualThread", "run")))
        draft->thread.kind = THREAD_VIRTUAL;
    read_locks(reader, thread);
}

static void read_dump(struct jstack_reader *reader, struct json_object *dump) {
    struct json_object *containers = member(dump, "threadContainers");
    dump_begin_of_jdk(reader, text_of(member(dump, "processId")), text_of(member(dump, "time")),
                      text_of(member(dump, "runtimeVersion")));
    for (size_t i = 0; i < length_of(containers); i++) {
        struct json_object *container = json_object_array_get_idx(containers, i);
        struct json_object *threads = member(container, "threads");
        for (size_t k = 0; k < length_of(threads); k++)
            read_thread(reader, json_object_array_get_idx(threads, k));
    }
    dump_end(reader);
}

struct error *json_read_more(struct jstack_reader *reader, struct json_reading *reading, const char **text) {
    if (!reading->tokener) {
        *reading = (struct json_reading){.tokener = json_tokener_new()};
        if (!reading->tokener)
            return error_new(ERROR_FAILED, "there is no memory to read %s", reader->file);
        json_tokener_parse_ex(reading->tokener, "{", 1);
    }
    size_t length = strlen(*text);
    reading->size += length;
    if (reading->size > JSTACK_LARGEST_JSON)
        return error_new(ERROR_UNSUPPORTED,
                         "%s has a dump in JSON beyond the limit of %d MiB; write it with -format=plain", reader->file,
                         JSTACK_LARGEST_JSON >> 20);
    struct json_object *document = json_tokener_parse_ex(reading->tokener, *text, (int)length);
    enum json_tokener_error status = json_tokener_get_error(reading->tokener);
    if (status != json_tokener_success && status != json_tokener_continue)
        return error_new(ERROR_CORRUPT, "%s has a thread dump in JSON that is broken at line %zu: %s", reader->file,
                         reader->line, json_tokener_error_desc(status));
    *text += document ? json_tokener_get_parse_end(reading->tokener) : length;
    if (document) {
        read_dump(reader, member(document, "threadDump"));
        json_object_put(document);
        json_give_up(reading);
    }
    return NULL;
}

void json_give_up(struct json_reading *reading) {
    if (reading->tokener)
        json_tokener_free(reading->tokener);
    reading->tokener = NULL;
}
