/* Groups of threads, over one tree of calls that they share. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/occupation.h"
#include "base/intern.h"
#include "base/output/json.h"
#include "render/html/parts.h"
#include "render/html/wait_notes.h"
#include "render/text/frames.h"

enum {
    DEEPEST_STACK = 1000, /* The youngest frames are kept. */
    LARGE_SHARE = 100     /* A group with one in this many threads is the last to be left out. */
};

/* A list is written as the elements of an array, and measured as it grows. */
struct list {
    struct output json;
    size_t measured, size;
};

struct writer {
    struct diagnosis *diagnosis;
    struct frame_lines lines;
    struct wait_notes waits;
    struct list frames, calls, groups, notes;
    struct interner note_by_text; /* To the index plus one, as are the next two. */
    struct map frame_by_location, call_by_caller_and_frame;
    struct map named; /* The threads that other parts of the page name. */
    size_t note_count;
    VECTOR(struct written_group {
        const struct stack_group *group;
        size_t threads;         /* Those that are written with it. */
        uint32_t various_locks; /* A bit for each lock that is not the same object in all threads. */
        bool shares_wait;
    }) written;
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

/* Returns the locks whose address differs between the threads, as bits. */
static uint32_t add_locks(struct writer *writer, struct output *json, const struct stack_group *group) {
    const struct java_thread *thread = group->threads.items[0];
    uint32_t various = 0;
    json_begin_array(json, NULL);
    for (size_t i = 0; i < MIN_OF(thread->lock_count, MOST_LOCKS + 1); i++) {
        const char *line =
            i < MOST_LOCKS ? report_lock_line(&writer->waits.arena, group, i) : "(further locks left out)";
        various |= (uint32_t)(strstr(line, "<various>") != NULL) << i;
        json_begin_array(json, NULL);
        json_integer(json, NULL,
                     thread->locks[i].frame < MIN_OF(thread->stack->count, DEEPEST_STACK)
                         ? (int64_t)thread->locks[i].frame
                         : -1);
        json_string(json, NULL, line);
        json_end_array(json);
    }
    json_end_array(json);
    return various;
}

/* Takes NULL. */
static void add_note(struct writer *writer, struct output *json, const char *text) {
    if (!text)
        return;
    struct interned *note = intern(&writer->note_by_text, &writer->waits.arena, text, strlen(text));
    if (!note->value) {
        note->value = (void *)++writer->note_count;
        json_string(&writer->notes.json, NULL, text);
    }
    json_integer(json, NULL, (int64_t)(size_t)note->value - 1);
}

static void add_thread(struct writer *writer, struct output *json, const struct written_group *group, size_t index) {
    const struct java_thread *thread = group->group->threads.items[index];
    json_begin_array(json, NULL);
    json_optional_integer(json, NULL, thread->id, thread_has_id(thread));
    json_string(json, NULL, phrase_shortened(&writer->waits.arena, thread->name, LONGEST_SHOWN_NAME));
    for (size_t i = 0; i < MIN_OF(thread->lock_count, MOST_LOCKS); i++) {
        if (group->various_locks >> i & 1)
            json_string(json, NULL,
                        arena_printf(&writer->waits.arena, "%llx", (unsigned long long)thread->locks[i].object));
    }
    if (!group->shares_wait)
        add_note(writer, json, wait_notes_awaited(&writer->waits, thread));
    const struct wait_note *held = wait_notes_held(&writer->waits, thread);
    for (size_t i = 0; held && i < MOST_LOCKS; i++, held = held->next)
        add_note(writer, json, wait_notes_word_held(&writer->waits, held));
    json_end_array(json);
}

static bool shares_wait(const struct wait_graph *graph, const thread_list *threads) {
    VECTOR_EACH (thread, threads) {
        if (wait_of(graph, *thread)->thing != wait_of(graph, threads->items[0])->thing)
            return false;
    }
    return true;
}

static bool is_named(const struct writer *writer, const struct java_thread *thread) {
    return map_get(&writer->named, (uintptr_t)thread);
}

static void add_group(struct writer *writer, const struct stack_group *group) {
    const struct java_thread *thread = group->threads.items[0];
    size_t call = thread->stack->count > DEEPEST_STACK ? call_number(writer, 0, NULL) : 0;
    for (size_t i = MIN_OF(thread->stack->count, DEEPEST_STACK); i--;)
        call = call_number(writer, call, thread->stack->frames[i].location);
    struct output *json = &writer->groups.json;
    struct written_group written = {group, .shares_wait = shares_wait(&writer->diagnosis->graph, &group->threads)};
    json_begin_array(json, NULL);
    json_integer(json, NULL, (int64_t)call);
    json_integer(json, NULL, (int64_t)group->threads.count);
    json_string(json, NULL, thread_state_name(thread));
    json_integer(json, NULL, thread->kind == THREAD_VIRTUAL);
    json_integer(json, NULL, thread_occupation(thread));
    written.various_locks = add_locks(writer, json, group);
    json_begin_array(json, NULL);
    if (written.shares_wait)
        add_note(writer, json, wait_notes_awaited(&writer->waits, thread));
    json_end_array(json);
    json_begin_array(json, NULL);
    do
        add_thread(writer, json, &written, written.threads++);
    while (written.threads < group->threads.count && is_named(writer, group->threads.items[written.threads]));
    json_end_array(json);
    if (thread->problem)
        json_string(json, NULL, thread->problem);
    json_end_array(json);
    VECTOR_PUSH(&writer->written, written);
}

static size_t size_so_far(struct writer *writer) {
    return size_of(&writer->frames) + size_of(&writer->calls) + size_of(&writer->groups) + size_of(&writer->notes);
}

/*
 * Groups with a thread that the page names go in first, then the large ones, those of platform threads, and the rest.
 * Returns how many threads do not.
 */
static size_t add_groups(struct writer *writer, const stack_group_list *groups, size_t room) {
    size_t all = writer->diagnosis->seen.dump.threads.count, left_out = all;
    for (int turn = 0; turn < 4; turn++) {
        VECTOR_EACH (group, groups) {
            const struct java_thread *first = group->threads.items[0];
            int own_turn = is_named(writer, first)                    ? 0
                           : group->threads.count > all / LARGE_SHARE ? 1
                                                                      : 2 + (first->kind == THREAD_VIRTUAL);
            if (own_turn != turn || size_so_far(writer) >= room)
                continue;
            add_group(writer, group);
            left_out -= group->threads.count;
        }
    }
    return left_out;
}

/* The other threads. Last group first, so that what each leaves of its share goes to those that matter more. */
static void add_more_threads(struct writer *writer, struct list *more, size_t room) {
    for (size_t index = writer->written.count; index--;) {
        size_t used = size_so_far(writer) + size_of(more), end = used + (room - MIN_OF(used, room)) / (index + 1);
        const struct written_group *group = &writer->written.items[index];
        json_begin_array(&more->json, NULL);
        for (size_t i = group->threads; i < group->group->threads.count && size_so_far(writer) + size_of(more) < end;
             i++)
            add_thread(writer, &more->json, group, i);
        json_end_array(&more->json);
    }
}

static void find_named(struct writer *writer, const struct wait_picture *picture) {
    const finding_list *findings = &writer->diagnosis->findings;
    for (size_t i = 0; i < MIN_OF(findings->count, REPORTED_FINDINGS); i++) {
        VECTOR_EACH (witness, &findings->items[i].witnesses) {
            for (size_t k = 0; k < MIN_OF(witness->threads.count, NAMED_WITNESSES); k++)
                map_put(&writer->named, (uintptr_t)witness->threads.items[k], writer);
        }
    }
    VECTOR_EACH (node, &picture->nodes)
        map_put(&writer->named, (uintptr_t)node->thread, writer);
}

/* In each group, the named threads come first. */
static void build_groups(const struct writer *writer, stack_group_list *out) {
    thread_list threads = {0};
    for (int turn = 0; turn < 2; turn++) {
        VECTOR_EACH (thread, &writer->diagnosis->seen.dump.threads) {
            if (is_named(writer, thread) == !turn)
                VECTOR_PUSH(&threads, thread);
        }
    }
    stack_groups_build(&threads, GROUP_BY_LINES, out);
    VECTOR_FREE(&threads);
}

void report_add_stacks(struct output *data, struct diagnosis *diagnosis, const struct wait_picture *picture,
                       size_t room) {
    struct writer writer = {.diagnosis = diagnosis};
    struct list more = {0};
    stack_group_list groups = {0};
    wait_notes_start(&writer.waits, &diagnosis->graph);
    find_named(&writer, picture);
    build_groups(&writer, &groups);
    size_t left_out = add_groups(&writer, &groups, room / 5 * 4);
    add_more_threads(&writer, &more, room);

    json_begin_object(data, "stacks");
    add_list(data, "frames", &writer.frames);
    add_list(data, "calls", &writer.calls);
    add_list(data, "notes", &writer.notes);
    add_list(data, "groups", &writer.groups);
    add_list(data, "more_threads_from_last", &more);
    json_unsigned(data, "threads_left_out", left_out);
    json_end_object(data);

    stack_groups_free(&groups);
    VECTOR_FREE(&writer.written);
    interner_free(&writer.note_by_text);
    map_free(&writer.named);
    map_free(&writer.frame_by_location);
    map_free(&writer.call_by_caller_and_frame);
    frame_lines_free(&writer.lines);
    wait_notes_free(&writer.waits);
}
