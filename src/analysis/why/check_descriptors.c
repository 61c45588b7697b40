/* Descriptors at or near their limit: what they are, and which Java objects have them. */
#include "analysis/heap/holders.h"
#include "analysis/why/examination.h"
#include "base/cstring.h"
#include "base/require.h"

enum {
    NEAR_PERCENT = 90,
    SHOWN_KINDS = 4,
    FEWEST_OF_ONE_FILE = 5 /* Files that are open less often count with their folder. */
};

struct descriptor_kind {
    const char *text; /* It follows "are". */
    word_list numbers;
};

typedef VECTOR(struct descriptor_kind *) kind_list;

static uint64_t key_of(const char *text) {
    return hash_bytes(text, strlen(text));
}

static const char *describe_socket(struct arena *arena, const struct socket_facts *socket) {
    if (!socket || (!*socket->remote && !*socket->local))
        return socket && string_equals(socket->protocol, "unix") ? "Unix sockets" : "sockets without a connection";
    if (!*socket->remote && socket->is_accepted <= 0)
        return string_equals(socket->protocol, "udp") ? "UDP sockets" : "listening sockets";
    return arena_printf(arena, "connections %s %s%s", socket->is_accepted > 0 ? "accepted on" : "to",
                        socket->is_accepted > 0 ? socket->local : socket->remote,
                        string_equals(socket->state, "CLOSE_WAIT") ? " that the peer has closed (CLOSE_WAIT)" : "");
}

static const char *describe(struct arena *arena, const struct surroundings *known, const struct open_file *file,
                            size_t times_open, bool is_watched) {
    if (open_file_is_socket(file))
        return describe_socket(arena, surroundings_socket(known, file->inode));
    if (open_file_is_pipe(file))
        return is_watched ? "those of selectors" : "pipes"; /* A selector had a pipe before JDK 17. */
    if (string_equals(file->path, "anon_inode:[eventpoll]") || string_equals(file->path, "anon_inode:[eventfd]"))
        return "those of selectors";
    const char *name = path_last_part(file->path);
    return times_open >= FEWEST_OF_ONE_FILE || name == file->path
               ? file->path
               : arena_printf(arena, "files in %.*s", (int)MAX_OF(name - file->path - 1, 1), file->path);
}

static int compare_kinds(const void *a, const void *b) {
    const struct descriptor_kind *first = *(struct descriptor_kind *const *)a,
                                 *second = *(struct descriptor_kind *const *)b;
    return COMPARE(second->numbers.count, first->numbers.count) ?: strcmp(first->text, second->text);
}

/* The most first. */
static void list_kinds(struct arena *arena, const struct surroundings *known, kind_list *out) {
    struct map times_open = {0}, watched = {0}, by_text = {0};
    VECTOR_EACH (file, &known->files) {
        if (file->process == known->survey.process && surroundings_watched(known, file->number))
            map_put(&watched, key_of(file->path), file);
        if (file->process == known->survey.process)
            map_put(&times_open, key_of(file->path), (void *)((size_t)map_get(&times_open, key_of(file->path)) + 1));
    }
    VECTOR_EACH (file, &known->files) {
        if (file->process != known->survey.process)
            continue;
        const char *text = describe(arena, known, file, (size_t)map_get(&times_open, key_of(file->path)),
                                    map_get(&watched, key_of(file->path)));
        struct descriptor_kind *kind = map_get(&by_text, key_of(text));
        if (!kind) {
            kind = arena_copy(arena, &(struct descriptor_kind){.text = text}, sizeof *kind);
            map_put(&by_text, key_of(text), kind);
            VECTOR_PUSH(out, kind);
        }
        VECTOR_PUSH(&kind->numbers, file->number);
    }
    VECTOR_SORT(out, compare_kinds);
    map_free(&times_open);
    map_free(&watched);
    map_free(&by_text);
}

static void word_finding(struct examination *examination, struct finding *finding, size_t count, uint64_t limit) {
    struct arena *arena = examination->arena;
    kind_list kinds = {0};
    list_kinds(arena, &examination->diagnosis->surroundings, &kinds);
    REQUIRE(kinds.count);
    const struct descriptor_kind *most = kinds.items[0];
    /* The call that failed may have wanted a few at once. */
    finding->title = arena_printf(arena, "Descriptors are %s their limit: %zu of %llu are open, and %zu are %s",
                                  count + 3 >= limit ? "at" : "near", count, (unsigned long long)limit,
                                  most->numbers.count, most->text);
    finding->explanation =
        "At the limit, opening a file or a connection and accepting one fail with \"Too many open files\".";
    for (size_t i = 1; i < MIN_OF(kinds.count, SHOWN_KINDS) && kinds.items[i]->numbers.count > 1; i++)
        finding->explanation =
            arena_printf(arena, "%s %s %zu are %s.", finding->explanation, i == 1 ? "Of the rest," : "Another",
                         kinds.items[i]->numbers.count, kinds.items[i]->text);
    finding_advise(examination->diagnosis, finding,
                   "Close them after use, with try-with-resources. If all are needed, raise `ulimit -n`.", NULL);
    VECTOR_EACH (number, &most->numbers)
        map_put(&examination->leaked_descriptors, *number, examination);
    VECTOR_EACH (kind, &kinds)
        VECTOR_FREE(&(*kind)->numbers);
    VECTOR_FREE(&kinds);
}

void check_descriptors(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct surroundings *known = &diagnosis->surroundings;
    uint64_t limit = known->limits.descriptor_limit;
    if (!known->is_known || !limit_is_set(limit)) {
        check_note(diagnosis, FINDING_DESCRIPTORS, CHECK_NOT_DONE, WHY_NO_DESCRIPTORS);
        return;
    }
    size_t count = 0;
    VECTOR_EACH (file, &known->files)
        count += file->process == known->survey.process;
    if (!count || count * 100 / NEAR_PERCENT < limit) {
        check_note(diagnosis, FINDING_DESCRIPTORS, CHECK_CLEAR,
                   arena_printf(examination->arena, "%zu of %llu open", count, (unsigned long long)limit));
        return;
    }
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_DESCRIPTORS, .certainty = SEEN_ONCE});
    if (finding)
        word_finding(examination, finding, count, limit);
}

/*
 * The objects that a program keeps and closes, each with the fields that lead to its number. The FileDescriptors
 * themselves would not do: a cleaner holds many of them.
 */
static const struct {
    const char *class_name, *field, *inner_field;
} OWNERS[] = {
    {"java.io.FileInputStream", "fd", "fd"},
    {"java.io.FileOutputStream", "fd", "fd"},
    {"java.io.RandomAccessFile", "fd", "fd"},
    {"java.net.SocketImpl", "fd", "fd"},
    {"java.net.DatagramSocketImpl", "fd", "fd"},
    {"java.nio.channels.spi.AbstractInterruptibleChannel", "fd", "fd"},
    {"java.nio.channels.AsynchronousSocketChannel", "fd", "fd"},
    {"sun.nio.ch.AsynchronousFileChannelImpl", "fdObj", "fd"},
    {"sun.nio.ch.EPollSelectorImpl", "epfd", NULL},
    {"sun.nio.ch.EPollSelectorImpl", "fd0", NULL}, /* Its pipe, which JDK-8253478 replaced in 17. */
    {"sun.nio.fs.UnixSecureDirectoryStream", "dfd", NULL},
    {"sun.nio.fs.LinuxWatchService", "poller", "ifd"},
    {"io.netty.channel.unix.FileDescriptor", "fd", NULL},
};

bool diagnosis_wants_descriptor_holders(const struct diagnosis *diagnosis) {
    return diagnosis->examination->leaked_descriptors.count;
}

static void find_holders(struct examination *examination, const struct ownership *ownership, struct objects *objects,
                         struct holders *out) {
    VECTOR(struct held_object) owners = {0};
    word_list instances = {0};
    struct map seen = {0};
    for (size_t i = 0; i < COUNT_OF(OWNERS); i++) {
        instances.count = 0;
        ownership_list_instances(ownership, OWNERS[i].class_name, &instances);
        VECTOR_EACH (object, &instances) {
            uint64_t number = objects_get(objects, *object, OWNERS[i].field);
            number = OWNERS[i].inner_field ? objects_get(objects, number, OWNERS[i].inner_field) : number;
            if (number && map_get(&examination->leaked_descriptors, number) && !map_get(&seen, number)) {
                map_put(&seen, number, examination);
                VECTOR_PUSH(&owners, {*object, 0});
            }
        }
    }
    holders_of_objects(ownership, owners.items, owners.count, SHOWN_KINDS, out);
    map_free(&seen);
    VECTOR_FREE(&instances);
    VECTOR_FREE(&owners);
}

void diagnosis_add_descriptor_holders(struct diagnosis *diagnosis, const struct ownership *ownership,
                                      struct objects *objects) {
    struct arena *arena = &diagnosis->arena;
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->kind != FINDING_DESCRIPTORS)
            continue;
        struct holders holders;
        find_holders(diagnosis->examination, ownership, objects, &holders);
        size_t count = diagnosis->examination->leaked_descriptors.count;
        const char *sentence;
        /* A selector or a listing has two or three descriptors. */
        if (holders.objects * 4 >= count) {
            finding->title = arena_printf(arena, "%s, %s", finding->title, holders_phrase(arena, &holders));
            sentence = arena_printf(arena, "The path to %s is %s.",
                                    phrase_count(arena, holders.all.items[0].objects, "open object"),
                                    holders.all.items[0].path);
        } else {
            sentence = arena_printf(arena,
                                    "No reachable stream, channel or selector has most of those %zu: they were dropped "
                                    "without close(), or native code opened them. A collection closes only some kinds.",
                                    count);
        }
        finding->explanation = arena_printf(arena, "%s %s", sentence, finding->explanation);
        holders_free(&holders);
    }
}
