#include "debugger/program/frames.h"

#include "debugger/link/replies.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/threads.h"

struct reply *ask_frames(struct debugger *debugger, uint64_t thread) {
    /* A page cannot be asked for without the count, which would cost a round trip. */
    return ASK(debugger, &debugger->state, JDWP_THREAD_FRAMES, ID(thread), INT(0), INT(-1));
}

struct frame frame_read(struct jdwp_reader *in) {
    struct frame frame = {.id = jdwp_read_id(in)};
    frame.location = jdwp_read_location(in);
    return frame;
}

static struct error *await_frames(struct debugger *debugger, struct reply *reply, struct jdwp_reader *in,
                                  size_t *count) {
    TRY(await(debugger, reply, in));
    *count = jdwp_read_count(in, FRAME_ENTRY_SIZE);
    return check_read(in);
}

struct error *frame_count(struct debugger *debugger, uint64_t thread, size_t *count) {
    struct jdwp_reader in;
    return await_frames(debugger, ask_frames(debugger, thread), &in, count);
}

struct error *frame_at(struct debugger *debugger, struct debugger_frame key, struct frame *frame) {
    /* A condition needs only the top frame, however deep the stack is. */
    struct reply *reply = debugger->held_by_event == key.thread && !key.depth
                              ? ASK(debugger, &debugger->state, JDWP_THREAD_FRAMES, ID(key.thread), INT(0), INT(1))
                              : ask_frames(debugger, key.thread);
    struct jdwp_reader in;
    size_t count;
    TRY(await_frames(debugger, reply, &in, &count));
    if (!count)
        return error_new(ERROR_NOT_FOUND, "the thread has no Java frames");
    if (key.depth >= count)
        return error_new(ERROR_NOT_FOUND, "there is no frame %zu: the thread has %zu, numbered from 0", key.depth,
                         count);
    jdwp_read_bytes(&in, key.depth * FRAME_ENTRY_SIZE);
    *frame = frame_read(&in);
    return NULL;
}

struct error *debugger_frames(struct debugger *debugger, uint64_t thread, size_t first, size_t count,
                              struct arena *arena, struct debugger_frames *frames) {
    session_enter(debugger);
    *frames = (struct debugger_frames){0};
    struct jdwp_reader in;
    TRY(await_frames(debugger, ask_frames(debugger, thread), &in, &frames->total));
    first = MIN_OF(first, frames->total);
    count = MIN_OF(count, frames->total - first);
    jdwp_read_bytes(&in, first * FRAME_ENTRY_SIZE);
    struct jdwp_reader ahead = in;
    for (size_t i = 0; i < count; i++)
        ask_place(debugger, frame_read(&ahead).location);
    frames->items = arena_allocate(arena, count, sizeof *frames->items);
    for (; frames->count < count; frames->count++)
        TRY(place_of(debugger, frame_read(&in).location, &frames->items[frames->count]));
    return NULL;
}
