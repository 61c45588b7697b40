/* Groups of threads, over one tree of calls that they share. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/occupation.h"
#include "base/output/json.h"
#include "render/html/page.h"
#include "render/html/parts.h"
#include "render/text/frames.h"

enum {
    DEEPEST_STACK = 1000, /* The youngest frames are kept. */
    MOST_LOCKS = 20,
    LARGE_SHARE = 100 /* A group with one in this many threads is the last to be left out. */
};

/* A list is written as the elements of an array, and measured as it grows. */
struct list {
    struct output json;
    size_t measured, size;
};

struct writer {
    struct diagnosis *diagnosis;
    struct frame_lines lines;
    struct list frames, calls, groups;
    struct map frame_by_location, call_by_caller_and_frame; /* To the index plus one. */
    VECTOR(const struct stack_group *) written;
};

static size_t size_of(struct list *list) {
    list->size += page_data_size(list->json.text.data + list->measured, list->json.text.length - list->measured);
    list->measured = list->json.text.length;
    return list->size;
}

static void add_list(struct output *data, const char *key, struct list *list) {
    json_begin_array(data, key);
    buffer_append(&data->text, list->json.text.data, list->json.text.length);
    json_end_array(data);
    buffer_free(&list->json.text);
}

/* A NULL location stands for the frames of a stack that is too deep. */
static size_t frame_number(struct writer *writer, const struct location *location) {
    size_t known = (size_t)map_get(&writer->frame_by_location, (uintptr_t)location);
    if (known)
        return known - 1;
    struct output *json = &writer->frames.json;
    json_begin_array(json, NULL);
    json_string(json, NULL, location ? frame_description(&writer->lines, location) : "(older frames left out)");
    json_string(json, NULL,
                !location || location->kind != LOCATION_JAVA ? "native"
                : location_is_in_jdk(location)               ? "jdk"
                                                             : "own");
    json_end_array(json);
    map_put(&writer->frame_by_location, (uintptr_t)location, (void *)(writer->frame_by_location.count + 1));
    return writer->frame_by_location.count - 1;
}

/* Calls count from 1, and 0 is the caller of the oldest frames. */
static size_t call_number(struct writer *writer, size_t caller, const struct location *location) {
    size_t frame = frame_number(writer, location);
    uint64_t key = (uint64_t)caller << 32 | frame;
    size_t call = (size_t)map_get(&writer->call_by_caller_and_frame, key);
    if (call)
        return call;
    call = writer->call_by_caller_and_frame.count + 1;
    map_put(&writer->call_by_caller_and_frame, key, (void *)call);
    json_integer(&writer->calls.json, NULL, (int64_t)(call - caller));
    json_integer(&writer->calls.json, NULL, (int64_t)frame);
    return call;
}

static void add_locks(struct output *json, const struct stack_group *group) {
    const struct java_thread *thread = group->threads.items[0];
    struct buffer line = {0};
    json_begin_array(json, NULL);
    for (size_t i = 0; i < MIN_OF(thread->lock_count, MOST_LOCKS + 1) && thread->locks[i].frame < DEEPEST_STACK; i++) {
        line.length = 0;
        add_lock_line(&line, &thread->locks[i], stack_group_shares_lock(group, i) ? NULL : "various");
        line.length--;
        json_begin_array(json, NULL);
        json_integer(json, NULL, thread->locks[i].frame);
        json_string(json, NULL, i < MOST_LOCKS ? buffer_string(&line) + strlen("\t- ") : "(further locks left out)");
        json_end_array(json);
    }
    json_end_array(json);
    buffer_free(&line);
}

static void add_name(struct writer *writer, struct output *json, const struct java_thread *thread) {
    json_integer(json, NULL, thread->id);
    json_string(json, NULL, phrase_shortened(&writer->diagnosis->arena, thread->name, LONGEST_SHOWN_NAME));
}

static void add_group(struct writer *writer, const struct stack_group *group) {
    const struct java_thread *thread = group->threads.items[0];
    size_t call = thread->stack->count > DEEPEST_STACK ? call_number(writer, 0, NULL) : 0;
    for (size_t i = MIN_OF(thread->stack->count, DEEPEST_STACK); i--;)
        call = call_number(writer, call, thread->stack->frames[i].location);
    struct output *json = &writer->groups.json;
    json_begin_array(json, NULL);
    json_integer(json, NULL, (int64_t)call);
    json_integer(json, NULL, (int64_t)group->threads.count);
    json_string(json, NULL, thread_state_name(thread));
    json_integer(json, NULL, thread->kind == THREAD_VIRTUAL);
    add_name(writer, json, thread);
    add_locks(json, group);
    json_integer(json, NULL, thread_occupation(thread));
    if (thread->problem)
        json_string(json, NULL, thread->problem);
    json_end_array(json);
    VECTOR_PUSH(&writer->written, group);
}

static size_t size_so_far(struct writer *writer) {
    return size_of(&writer->frames) + size_of(&writer->calls) + size_of(&writer->groups);
}

/* The large groups go in first, then those of platform threads, then the rest. Returns how many threads do not. */
static size_t add_groups(struct writer *writer, const stack_group_list *groups, size_t room) {
    size_t all = writer->diagnosis->seen.dump.threads.count, left_out = all;
    for (int turn = 0; turn < 3; turn++) {
        VECTOR_EACH (group, groups) {
            int own_turn =
                group->threads.count > all / LARGE_SHARE ? 0 : 1 + (group->threads.items[0]->kind == THREAD_VIRTUAL);
            if (own_turn != turn || size_so_far(writer) >= room)
                continue;
            add_group(writer, group);
            left_out -= group->threads.count;
        }
    }
    return left_out;
}

/* Those after the first of each group. Last group first, so that what each leaves of its share goes to those that
 * matter more. */
static void add_names(struct writer *writer, struct list *names, size_t room) {
    for (size_t index = writer->written.count; index--;) {
        size_t used = size_of(names), end = used + (room - MIN_OF(used, room)) / (index + 1);
        const thread_list *threads = &writer->written.items[index]->threads;
        json_begin_array(&names->json, NULL);
        for (size_t i = 1; i < threads->count && size_of(names) < end; i++)
            add_name(writer, &names->json, threads->items[i]);
        json_end_array(&names->json);
    }
}

void report_add_stacks(struct output *data, struct diagnosis *diagnosis, size_t room) {
    struct writer writer = {.diagnosis = diagnosis};
    struct list names = {0};
    thread_list threads = {0};
    stack_group_list groups = {0};
    size_t virtual = 0;
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        VECTOR_PUSH(&threads, thread);
        virtual += thread->kind == THREAD_VIRTUAL;
    }
    stack_groups_build(&threads, GROUP_BY_LINES, &groups);
    size_t left_out = add_groups(&writer, &groups, room / 5 * 4);
    add_names(&writer, &names, room - MIN_OF(size_so_far(&writer), room));

    json_begin_object(data, "stacks");
    add_list(data, "frames", &writer.frames);
    add_list(data, "calls", &writer.calls);
    add_list(data, "groups", &writer.groups);
    add_list(data, "names_from_last", &names);
    json_unsigned(data, "threads_left_out", left_out);
    json_unsigned(data, "virtual_threads", virtual);
    json_end_object(data);

    stack_groups_free(&groups);
    VECTOR_FREE(&threads);
    VECTOR_FREE(&writer.written);
    map_free(&writer.frame_by_location);
    map_free(&writer.call_by_caller_and_frame);
    frame_lines_free(&writer.lines);
}
