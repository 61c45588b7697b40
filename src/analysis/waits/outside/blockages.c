/* What another process is blocked on. A shell waits for its commands, so its descendants count with it. */
#include "analysis/waits/outside/private.h"

#include <fcntl.h>

enum {
    DEEPEST_FAMILY = 32
};

const char *phrase_process(struct outside *outside, int64_t process) {
    const struct neighbour *neighbour = surroundings_neighbour(outside->known, process);
    if (process == outside->known->survey.process)
        return "this JVM";
    return neighbour ? arena_printf(outside->arena, "process %d (%s)", (int)process, neighbour->name)
                     : arena_printf(outside->arena, "process %d", (int)process);
}

const struct open_file *far_end_of(const struct surroundings *known, const struct open_file *near, int64_t access) {
    const struct open_file *found = NULL;
    VECTOR_EACH (file, &known->files) {
        if (file != near && file->access >= 0 && file->access != access && string_equals(file->path, near->path) &&
            (!found || found->process == known->survey.process))
            found = file;
    }
    return found;
}

static bool descends_from(const struct surroundings *known, const struct neighbour *process, int64_t ancestor) {
    for (int depth = 0; process && depth < DEEPEST_FAMILY; depth++) {
        if (process->process == ancestor)
            return true;
        process = process->is_descendant > 0 ? surroundings_neighbour(known, process->parent) : NULL;
    }
    return false;
}

static void read_pipe_call(struct outside *outside, const struct blocked_call *call, const struct open_file *file,
                           struct blockage *out) {
    bool writes = call->kind == CALL_WRITE;
    const struct open_file *far = far_end_of(outside->known, file, writes ? O_WRONLY : O_RDONLY);
    const char *stream = phrase_standard_stream(file->number);
    out->activity =
        arena_printf(outside->arena, writes ? "blocked writing to %s%sa full pipe" : "waiting for input on %s%sa pipe",
                     stream ? arena_printf(outside->arena, "its %s", stream) : "", stream ? ", " : "");
    if (!far)
        return;
    out->activity = arena_printf(outside->arena, "%s %s %s", out->activity, writes ? "to" : "from",
                                 phrase_process(outside, far->process));
    /* A further thread that waits for input is only a reader. */
    if (far->process == outside->known->survey.process && (writes || call->thread == call->process)) {
        out->kind = writes ? BLOCKAGE_UNREAD : BLOCKAGE_UNFED;
        out->own_end = far;
    }
}

static struct blockage read_call(struct outside *outside, const struct neighbour *process,
                                 const struct blocked_call *call) {
    struct arena *arena = outside->arena;
    const struct open_file *file = surroundings_file(outside->known, call->process, call->descriptor);
    const struct socket_facts *socket =
        file && open_file_is_socket(file) ? surroundings_socket(outside->known, file->inode) : NULL;
    struct blockage found = {.culprit = process};
    if (call->kind == CALL_LOCK) {
        found.kind = BLOCKAGE_LOCKED;
        found.activity =
            arena_printf(arena, "waiting for a lock on %s, held by %s", file ? file->path : "a file",
                         call->lock_holder > 0 ? phrase_process(outside, call->lock_holder) : "another process");
    } else if (call->kind == CALL_SLEEP || call->kind == CALL_CHILD || call->kind == CALL_OPEN) {
        found.activity = call->kind == CALL_SLEEP   ? "sleeping"
                         : call->kind == CALL_CHILD ? "waiting for a child of its own"
                                                    : "blocked opening a file";
    } else if (socket && *socket->remote) {
        found.activity = arena_printf(arena, "waiting for %s", socket->remote);
    } else if (file && open_file_is_pipe(file) && (call->kind == CALL_READ || call->kind == CALL_WRITE)) {
        read_pipe_call(outside, call, file, &found);
    } else if (file && (call->kind == CALL_READ || call->kind == CALL_WRITE)) {
        found.activity =
            arena_printf(arena, "%s %s", call->kind == CALL_READ ? "reading from" : "writing to", file->path);
    }
    return found;
}

/* Keeps the graver, and of equal ones the later, since descendants mostly follow their ancestors. */
static void keep_graver(struct blockage *kept, struct blockage other) {
    if (other.kind >= kept->kind) {
        other.progress = kept->progress;
        other.is_at_work = kept->is_at_work;
        other.is_napping = kept->is_napping;
        *kept = other;
    }
}

struct blockage blockage_of(struct outside *outside, const struct neighbour *process) {
    const struct surroundings *known = outside->known;
    struct blockage found = {.culprit = process};
    bool all_wait_for_family = true;
    VECTOR_EACH (member, &known->neighbours) {
        if (!descends_from(known, member, process->process))
            continue;
        if (member->state == 'T' || member->state == 't')
            keep_graver(&found, (struct blockage){BLOCKAGE_STOPPED, member,
                                                  .activity = member->state == 'T' ? "stopped by a signal"
                                                                                   : "stopped by a debugger"});
        else if (member->state == 'R')
            keep_graver(&found, (struct blockage){BLOCKAGE_NONE, member, .activity = "running"});
        found.is_at_work |= member->state == 'R';
        found.progress += member->is_descendant > 0 ? hash_word(member->bytes) : 0;
    }
    uint64_t stuck_progress = 0;
    VECTOR_EACH (call, &known->calls) {
        const struct neighbour *member = surroundings_neighbour(known, call->process);
        if (!descends_from(known, member, process->process))
            continue;
        struct blockage own = read_call(outside, member, call);
        uint64_t progress = hash_word(call->wakeups) + hash_word(call->bytes + 1) * 3;
        found.progress += progress;
        found.is_napping |= call->kind == CALL_SLEEP;
        stuck_progress = own.kind >= found.kind ? progress : stuck_progress;
        all_wait_for_family &= call->kind == CALL_CHILD || call->kind == CALL_READ || call->thread != call->process;
        if (own.kind || call->thread == call->process)
            keep_graver(&found, own);
    }
    /* Its other threads may well go on. */
    if (found.kind == BLOCKAGE_UNREAD || found.kind == BLOCKAGE_LOCKED)
        found.progress = stuck_progress;
    if (found.kind == BLOCKAGE_UNFED && (found.is_at_work || !all_wait_for_family))
        found.kind = BLOCKAGE_NONE;
    return found;
}

const char *blockage_sentence(struct outside *outside, const struct neighbour *process,
                              const struct blockage *blockage) {
    if (!blockage->activity)
        return NULL;
    return blockage->culprit == process
               ? arena_printf(outside->arena, "That process is %s.", blockage->activity)
               : arena_printf(outside->arena, "Its descendant, %s, is %s.",
                              phrase_process(outside, blockage->culprit->process), blockage->activity);
}
