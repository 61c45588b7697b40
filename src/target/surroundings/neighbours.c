/* The other processes that a process may wait for. Only their names are kept, since arguments may hold secrets. */
#include "base/clock.h"
#include "base/cstring.h"
#include "target/procfs.h"
#include "target/surroundings/private.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MOST_NEIGHBOURS = 2000
};

static const double LONGEST_SEARCH_SECONDS = 0.25;

/* From "PID (NAME) STATE PARENT ...", in which the name may hold anything. It points into `text`. */
static bool read_identity(pid_t process, struct buffer *text, struct neighbour *out) {
    char *start = procfs_read(process, "stat", text) ? strchr(buffer_string(text), '(') : NULL;
    char *end = start ? strrchr(start, ')') : NULL;
    if (!end || strlen(end) < sizeof ") S 1")
        return false;
    *end = '\0';
    *out = (struct neighbour){.process = process, .parent = atoi(end + 4), .state = end[2], .name = start + 1};
    return true;
}

static void add(struct surroundings *out, pid_t process, bool is_descendant) {
    struct buffer text = {0};
    struct neighbour neighbour;
    struct process_status status;
    if (read_identity(process, &text, &neighbour) && procfs_status(process, &status)) {
        neighbour.name = arena_copy_string(&out->texts, neighbour.name);
        neighbour.is_descendant = is_descendant;
        neighbour.inner_id = status.inner_id;
        neighbour.bytes = io_bytes_read(process, "io");
        double age = procfs_age_seconds(process);
        neighbour.age_ms = age < 0 ? NOT_TOLD : (int64_t)(age * 1e3);
        VECTOR_PUSH(&out->neighbours, neighbour);
        calls_read(process, true, out);
    }
    buffer_free(&text);
}

void neighbours_add_descendants(struct surroundings *out) {
    word_list processes = {0}, parents = {0};
    struct buffer text = {0};
    procfs_list_processes(&processes);
    VECTOR_EACH (process, &processes) {
        struct neighbour each;
        VECTOR_PUSH(&parents, read_identity((pid_t)*process, &text, &each) ? each.parent : 0);
    }
    for (size_t next = 0; next <= out->neighbours.count; next++) {
        uint64_t parent = next ? out->neighbours.items[next - 1].process : out->survey.process;
        for (size_t i = 0; i < parents.count && out->neighbours.count < MOST_NEIGHBOURS; i++) {
            pid_t child = (pid_t)processes.items[i];
            if (parents.items[i] != parent || child == getpid())
                continue;
            add(out, child, true);
            if (!descriptors_read(child, child, NULL, out))
                out->survey.has_all_peers = false;
        }
    }
    buffer_free(&text);
    VECTOR_FREE(&parents);
    VECTOR_FREE(&processes);
}

static void want_socket(struct map *paths, const struct map *at_hand, int64_t inode) {
    char path[40];
    snprintf(path, sizeof path, "socket:[%" PRId64 "]", inode);
    if (inode > 0 && !map_get(at_hand, inode))
        map_put(paths, hash_of_text(path), paths);
}

/* A pipe of the target's own whose writer is not among its descendants. Its standard input is left alone. */
static bool lacks_writer(const struct surroundings *known, const struct open_file *pipe) {
    if (pipe->process != known->survey.process || !pipe->number || !string_starts_with(pipe->path, "pipe:"))
        return false;
    VECTOR_EACH (file, &known->files) {
        if (file != pipe && string_equals(file->path, pipe->path))
            return false;
    }
    return true;
}

/* The other ends of the pipes that a thread waits for, and of sockets whose peer is on this machine. */
static void list_wanted(struct surroundings *out, struct map *paths) {
    struct map at_hand = {0};
    VECTOR_EACH (file, &out->files)
        map_put(&at_hand, file->inode, file);
    VECTOR_EACH (socket, &out->sockets) {
        if (socket->is_accepted && socket->unsent <= 0)
            continue;
        want_socket(paths, &at_hand, socket->peer);
        want_socket(paths, &at_hand, socket->listener);
    }
    VECTOR_EACH (call, &out->calls) {
        struct open_file *file = (struct open_file *)surroundings_file(out, call->process, call->descriptor);
        if (!file || open_file_is_socket(file) ||
            !(call->kind == CALL_WRITE || (call->kind == CALL_READ && lacks_writer(out, file))))
            continue;
        descriptor_read_access((pid_t)call->thread, file);
        map_put(paths, hash_of_text(file->path), paths);
    }
    map_free(&at_hand);
}

void neighbours_add_peers(struct surroundings *out) {
    struct map paths = {0};
    word_list processes = {0}, found = {0};
    list_wanted(out, &paths);
    if (paths.count)
        procfs_list_processes(&processes);
    double end = clock_seconds() + LONGEST_SEARCH_SECONDS;
    VECTOR_EACH (each, &processes) {
        pid_t process = (pid_t)*each;
        if (process == out->survey.process || process == getpid() || surroundings_neighbour(out, process))
            continue;
        size_t before = out->files.count;
        if (clock_seconds() > end || !descriptors_read(process, process, &paths, out))
            out->survey.has_all_peers = false;
        if (out->files.count > before)
            VECTOR_PUSH(&found, process);
    }
    VECTOR_EACH (call, &out->calls) {
        if (call->lock_holder > 0 && call->lock_holder != out->survey.process &&
            !surroundings_neighbour(out, call->lock_holder))
            VECTOR_PUSH(&found, call->lock_holder);
    }
    words_make_set(&found);
    for (size_t i = 0; i < MIN_OF(found.count, MOST_NEIGHBOURS); i++)
        add(out, (pid_t)found.items[i], false);
    VECTOR_FREE(&found);
    VECTOR_FREE(&processes);
    map_free(&paths);
}
