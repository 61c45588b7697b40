#include "evidence/heap_dump_parts.h"

#include "base/budget/paced_write.h"
#include "base/budget/temporary.h"
#include "formats/hprof/reader/heap_dump.h"
#include "target/packed_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MOST_PARTS = 1024, /* One for each of the collector's threads. */
    WRITTEN_AT_ONCE = 1 << 20
};

struct piece {
    struct mapped_file file;
    size_t kept;
};

typedef VECTOR(struct piece) piece_list;

static struct error *open_parts(const struct evidence *evidence, struct arena *names, piece_list *out) {
    for (int i = 0; i < MOST_PARTS; i++) {
        const char *name = arena_printf(names, "%s.p%d", evidence->facts.file, i);
        struct mapped_file file;
        if (!mapped_file_open(&file, name)) {
            if (errno != ENOENT && errno != ENODATA && errno != ENAMETOOLONG)
                return error_from_errno("cannot open %s, a part of the heap dump", name);
            continue;
        }
        VECTOR_PUSH(out, {.file = file});
        struct piece *part = VECTOR_LAST(out);
        TRY(packed_file_unpack(&part->file,
                               &(struct unpacking){.name = name, .noun = "heap dump", .warnings = evidence->warnings}));
        part->kept = heap_dump_measure_part(part->file.bytes, part->file.size);
    }
    return NULL;
}

static bool append(int descriptor, const struct piece *piece, uint64_t *size) {
    for (size_t done = 0; done < piece->kept; done += WRITTEN_AT_ONCE) {
        if (!paced_write_at(descriptor, piece->file.bytes + done, MIN_OF(piece->kept - done, WRITTEN_AT_ONCE),
                            *size + done))
            return false;
    }
    *size += piece->kept;
    return true;
}

static struct error *join(struct evidence *evidence, const piece_list *parts) {
    struct mapped_file *file = &evidence->file;
    const struct piece *first = parts->items;
    struct piece head = {*file, heap_dump_measure_head(file->bytes, file->size, first->file.bytes, first->file.size)};
    uint64_t total = head.kept, size = 0;
    VECTOR_EACH (part, parts)
        total += part->kept;
    int descriptor;
    TRY(temporary_file_create("the joined heap dump", (struct temporary_size){total, total}, &descriptor));
    bool is_written = append(descriptor, &head, &size);
    VECTOR_EACH (part, parts)
        is_written = is_written && append(descriptor, part, &size);
    if (is_written) {
        paced_write_settle(descriptor);
        mapped_file_close(file);
    }
    struct error *error = NULL;
    if (!is_written || !mapped_file_map(file, descriptor))
        error = error_from_errno("set TMPDIR to a folder on a disk with room; cannot join the parts of %s in %s",
                                 evidence->facts.name, temporary_folder());
    close(descriptor);
    return error;
}

struct error *heap_dump_join_parts(struct evidence *evidence) {
    if (heap_dump_has_end(evidence->file.bytes, evidence->file.size))
        return NULL;
    struct arena names = {0};
    piece_list parts = {0};
    struct error *error = open_parts(evidence, &names, &parts);
    if (!error && parts.count) {
        warn_remark(evidence->warnings, "%s is read together with the parts %s.p* that its JVM has left (%zu)",
                    evidence->facts.name, evidence->facts.name, parts.count);
        error = join(evidence, &parts);
    }
    VECTOR_EACH (part, &parts)
        mapped_file_close(&part->file);
    VECTOR_FREE(&parts);
    arena_free(&names);
    return error;
}
