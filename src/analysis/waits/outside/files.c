/* Waits for a child process, a pipe, a file and a file's lock. */
#include "analysis/waits/outside/conversation.h"

#include <math.h>

#include <fcntl.h>

static bool is_being_used(const struct outside *outside, const struct open_file *file) {
    VECTOR_EACH (io, &outside->waits) {
        if (io->file == file)
            return true;
    }
    return false;
}

/* A helper that lives as long as the JVM waits for input too, and so do the threads that watch it. */
static bool needs_child_now(const struct io_wait *io) {
    const struct intent *intent = io->intent;
    if (io->operation == OPERATION_AWAIT_CHILD)
        return intent->has_started_child;
    return intent->has_just_asked && (intent->has_started_child || !intent->listens);
}

/* The child waits for this JVM in turn. It is a fault unless some thread is there to serve that pipe. */
static void follow_back(struct outside *outside, const struct io_wait *io, const struct blockage *blockage,
                        struct thing *thing) {
    bool is_unread = blockage->kind == BLOCKAGE_UNREAD;
    if (is_being_used(outside, blockage->own_end)) {
        thing->may_pass = true;
        return;
    }
    const struct java_thread *user =
        outside->objects ? outside_user_of(outside, blockage->own_end->number, thing) : NULL;
    if (user) {
        thing->relation = is_unread ? "whose output is read by" : "whose input comes from";
        thing_add_holder(thing, user);
        return;
    }
    outside_add_detail(outside, thing,
                       is_unread ? "No thread reads that pipe now, and none has it close at hand."
                                 : "No thread writes to that pipe now, and it has not been closed.");
    thing->is_suspect = is_unread || needs_child_now(io);
    thing->is_telling = is_unread;
    thing_advise(thing,
                 is_unread ? "Read the child's output and errors while it runs, each on a thread of its own, or "
                             "redirect them with ProcessBuilder."
                           : "Close the child's input, or flush a request to it, before waiting for it.",
                 NULL);
}

/* Returns whether the process is held up, in which case the title says by what. */
static bool follow_process(struct outside *outside, const struct io_wait *io, const struct neighbour *process,
                           struct thing *thing) {
    struct blockage blockage = blockage_of(outside, process);
    thing->party = phrase_process(outside, process->process);
    outside_add_detail(outside, thing, blockage_sentence(outside, process, &blockage));
    if (io->operation != OPERATION_WRITE && io->operation != OPERATION_LOCK) {
        thing->has_progress = true;
        thing->progress = blockage.progress;
        thing->may_pass = blockage.is_at_work && !blockage.kind;
        /* A command that nothing holds up gets as long for its work as a server does. */
        if (!blockage.kind && process->age_ms >= 0)
            thing->watch_seconds = MAX_OF(thing->watch_seconds, ANSWER_SECONDS - (double)process->age_ms / 1e3);
    }
    /* A reader that works or pauses between two reads gets as long. The kernel keeps no time for a pipe. */
    if (io->operation == OPERATION_WRITE && !blockage.kind && (blockage.is_at_work || blockage.is_napping)) {
        thing->watch_seconds = ANSWER_SECONDS;
        thing->is_timed_by_looks = true;
    }
    if (blockage.kind == BLOCKAGE_UNREAD || (blockage.kind == BLOCKAGE_UNFED && io->operation != OPERATION_WRITE))
        follow_back(outside, io, &blockage, thing);
    else if (blockage.kind == BLOCKAGE_STOPPED || blockage.kind == BLOCKAGE_LOCKED)
        thing->is_suspect = thing->is_telling = true;
    if (blockage.kind == BLOCKAGE_STOPPED)
        thing_advise(thing,
                     arena_printf(outside->arena, "Find out who stopped it; `kill -CONT %d` lets it go on.",
                                  (int)blockage.culprit->process),
                     NULL);
    if (!blockage.kind || (!thing->is_suspect && !thing->holders.count))
        return false;
    thing->title = arena_printf(
        outside->arena, "%s waits for %s, %s is %s", phrase_thread(outside->arena, io->thread), thing->description,
        blockage.culprit == process
            ? "which"
            : arena_printf(outside->arena, "whose descendant %s", phrase_process(outside, blockage.culprit->process)),
        blockage.activity);
    return true;
}

void child_add_thing(struct outside *outside, const struct io_wait *io) {
    const struct neighbour *child = NULL;
    VECTOR_EACH (each, &outside->known->neighbours)
        child = each->parent == outside->known->survey.process && each->inner_id == io->child ? each : child;
    struct thing *thing = outside_await(outside, io, outside_key("child", "") + io->child);
    if (!thing)
        return;
    thing->finding = FINDING_CHILD_PROCESS;
    thing->watch_seconds = STILL_SECONDS;
    thing->party = child || io->child ? phrase_process(outside, child ? child->process : io->child) : "process";
    thing->description = arena_printf(outside->arena, "its child %s", thing->party);
    if (child)
        follow_process(outside, io, child, thing);
    else if (outside->known->is_known)
        thing->may_pass = true; /* It has just begun, or just ended. */
    else
        thing->is_suspect = true; /* A core cannot tell, so it must not deny it. */
    if (!outside->known->is_known)
        thing->watch_seconds = INFINITY; /* The child may be at work, however long its parent stands still. */
}

static const char *name_file(struct outside *outside, const struct io_wait *io) {
    const char *stream = phrase_standard_stream(io->descriptor);
    if (stream)
        return stream;
    if (io->file)
        return open_file_is_pipe(io->file) ? "a pipe" : io->file->path;
    if (io->address)
        return io->address;
    return io->descriptor >= 0 ? arena_printf(outside->arena, "descriptor %d", (int)io->descriptor) : "a file";
}

static void word_lock(struct outside *outside, const struct io_wait *io, struct thing *thing) {
    struct arena *arena = outside->arena;
    int64_t holder = io->call ? io->call->lock_holder : NOT_TOLD;
    const struct neighbour *process = surroundings_neighbour(outside->known, holder);
    thing->finding = FINDING_FILE_LOCK;
    thing->party = holder > 0 ? phrase_process(outside, holder) : "another process";
    thing->description = arena_printf(arena, "a lock on %s, held by %s", name_file(outside, io), thing->party);
    thing->title = arena_printf(arena, "%s waits for %s", phrase_thread(arena, io->thread), thing->description);
    if (process)
        follow_process(outside, io, process, thing);
    thing->is_suspect = true;
    thing_advise(
        thing, "Find out why that process keeps the lock. FileChannel.lock() has no timeout; tryLock() does not wait.",
        NULL);
}

static void word_write(struct outside *outside, const struct io_wait *io, struct thing *thing) {
    struct arena *arena = outside->arena;
    const struct surroundings *known = outside->known;
    const char *name = name_file(outside, io), *path = io->file ? io->file->path : "";
    bool is_terminal = string_starts_with(path, "/dev/pts/") || string_starts_with(path, "/dev/tty");
    const struct open_file *far = io->file && !is_terminal ? far_end_of(known, io->file, O_WRONLY) : NULL;
    const struct neighbour *reader = far ? surroundings_neighbour(known, far->process) : NULL;
    thing->description = !io->file     ? arena_printf(arena, "a write to %s", name)
                         : is_terminal ? arena_printf(arena, "room in %s, the terminal %s", name, path)
                         : string_equals(name, "a pipe") ? "room in a full pipe"
                                                         : arena_printf(arena, "room in %s, a full pipe", name);
    if (reader)
        thing->description =
            arena_printf(arena, "%s to %s", thing->description, phrase_process(outside, reader->process));
    thing->title =
        arena_printf(arena, "%s is blocked: it waits for %s", phrase_thread(arena, io->thread), thing->description);
    thing->is_suspect = true;
    if (is_terminal) {
        thing_advise(thing, "The terminal takes no output. If Ctrl-S has stopped it, press Ctrl-Q there.", NULL);
        return;
    }
    if (reader && follow_process(outside, io, reader, thing) && reader->is_descendant > 0)
        thing->finding = FINDING_CHILD_PROCESS;
    else if (far && !reader)
        outside_add_detail(outside, thing, "Its other end is in this JVM.");
    else if (!far && io->file)
        outside_add_detail(outside, thing,
                           "Its reader is a process that could not be seen, such as one outside this container.");
    const struct java_thread *user =
        far && !reader && outside->objects ? outside_user_of(outside, far->number, thing) : NULL;
    if (user) {
        thing->relation = "read by";
        thing_add_holder(thing, user);
    }
    thing->is_suspect = !thing->holders.count;
    if (!thing->remedies.count)
        thing_advise(thing,
                     "Make the reader take what is written, or send it to a file. For a log, an appender that drops "
                     "lines also helps.",
                     NULL);
}

/* A process whose parent ends is no descendant any more, but keeps the pipes that it has inherited. */
static bool is_left_behind(const struct io_wait *io, const struct neighbour *writer) {
    return io->intent->has_started_child && !writer->is_descendant && string_starts_with(io->file->path, "pipe:");
}

static void word_left_behind(struct outside *outside, const struct io_wait *io, struct thing *thing) {
    thing->finding = FINDING_CHILD_PROCESS;
    thing->is_suspect = !thing->may_pass;
    thing->title = arena_printf(outside->arena, "%s waits for the end of a child's output, which %s keeps open",
                                phrase_thread(outside->arena, io->thread), thing->party);
    outside_add_detail(outside, thing,
                       "No child of this JVM has the pipe any more. That process has most likely inherited it, and "
                       "the output ends only when it does.");
    thing_advise(thing,
                 "Redirect the output of what the child starts in the background, or send the child's output to a "
                 "file and wait for the child itself.",
                 NULL);
}

static void word_read(struct outside *outside, const struct io_wait *io, struct thing *thing) {
    const struct open_file *far = io->file ? far_end_of(outside->known, io->file, O_RDONLY) : NULL;
    const struct neighbour *writer = far ? surroundings_neighbour(outside->known, far->process) : NULL;
    thing->description = writer && io->descriptor
                             ? arena_printf(outside->arena, "output of %s", phrase_process(outside, writer->process))
                             : arena_printf(outside->arena, "input from %s", name_file(outside, io));
    thing->finding = writer && writer->is_descendant > 0 ? FINDING_CHILD_PROCESS : thing->finding;
    if (writer && io->descriptor)
        follow_process(outside, io, writer, thing);
    if (writer && io->descriptor && is_left_behind(io, writer) && !thing->title)
        word_left_behind(outside, io, thing);
    if (!outside->known->is_known && io->intent->has_started_child) {
        thing->finding = FINDING_CHILD_PROCESS;
        thing->is_suspect = true;
    }
}

/* A disk or a file server keeps its caller in a sleep that no signal ends. A pipe or terminal does not. */
static void word_storage(struct outside *outside, const struct io_wait *io, struct thing *thing) {
    thing->description =
        io->operation == OPERATION_OPEN
            ? arena_printf(outside->arena, "%s to open", io->address ?: "a file")
            : arena_printf(outside->arena, "the storage behind %s", io->file ? io->file->path : "a file");
    thing->title =
        arena_printf(outside->arena, "%s waits for %s", phrase_thread(outside->arena, io->thread), thing->description);
    if (io->operation == OPERATION_OPEN)
        outside_add_detail(outside, thing, "The system call that opens it has not returned, and has no timeout.");
    thing->is_suspect = io->call && (io->call->is_uninterruptible > 0 || io->operation == OPERATION_OPEN);
    thing_advise(
        thing, "Check the disk or file server. Opening a named pipe also waits, until its other end is opened.", NULL);
}

void file_add_thing(struct outside *outside, const struct io_wait *io) {
    /* Most reads and writes of files never sleep. A wait for a lock leaves the kernel for a moment after each stop. */
    if (outside->known->is_known && !io->call && io->thread->status == STATUS_RUNNABLE &&
        io->operation != OPERATION_LOCK)
        return;
    bool is_storage = io->operation == OPERATION_OPEN || (io->call && io->call->is_uninterruptible > 0);
    struct thing *thing = outside_await(
        outside, io, outside_key("file", io->file ? io->file->path : name_file(outside, io)) + io->operation);
    if (thing) {
        thing->finding = FINDING_BLOCKED_FILE;
        thing->watch_seconds = STILL_SECONDS;
        (io->operation == OPERATION_LOCK    ? word_lock
         : is_storage                       ? word_storage
         : io->operation == OPERATION_WRITE ? word_write
                                            : word_read)(outside, io, thing);
    }
    struct wait *wait = wait_of(outside->reader->graph, io->thread);
    wait->is_idle = io->operation == OPERATION_READ && !wait->thing->is_suspect && !wait->thing->holders.count &&
                    (!io->descriptor || (io->intent->listens && !io->intent->has_started_child));
}
