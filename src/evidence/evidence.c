/* Telling what a TARGET is. */
#include "base/cstring.h"
#include "evidence/file_kinds.h"
#include "evidence/thread_dumps.h"
#include "target/packed_file.h"

#include <elf.h>
#include <sys/stat.h>

enum {
    PEEKED_BYTES = 1 << 20
};

/* The first that recognizes a file gets it. */
static const struct file_kind *const file_kinds[] = {&heap_dump_kind, &thread_dump_kind, NULL};

/* NULL for a core, and for what is of no kind: the reader of cores says what is wrong with that. */
static const struct file_kind *kind_of(const struct mapped_file *file) {
    uint8_t *start = memory_resize(NULL, PEEKED_BYTES, 1);
    size_t peeked = packed_file_peek(file, start, PEEKED_BYTES);
    const uint8_t *bytes = peeked ? start : file->bytes;
    size_t size = peeked ? peeked : file->size;
    const struct file_kind *const *kind = file_kinds;
    bool is_elf = size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
    while (*kind && (is_elf || !(*kind)->recognizes(bytes, size)))
        kind++;
    free(start);
    return *kind;
}

static struct error *open_by_kind(struct evidence *evidence, const char *name) {
    const struct file_kind *kind =
        !string_is_number(name) && mapped_file_open(&evidence->file, name) ? kind_of(&evidence->file) : NULL;
    if (evidence->further_count && kind != &thread_dump_kind)
        return error_new(ERROR_USAGE,
                         "%s is no thread dump, and only those can be given together, so \"%s\" is one too many", name,
                         evidence->further_names[0]);
    if (!kind) {
        mapped_file_close(&evidence->file);
        return evidence_open_jvm(evidence, name);
    }
    evidence->facts = (struct jvm_facts){.name = name,
                                         .file = name,
                                         .file_kind = kind->operations->noun,
                                         .time = evidence->file.modified,
                                         .warnings = evidence->warnings};
    struct unpacking unpacking = {.name = name, .noun = kind->operations->noun, .warnings = evidence->warnings};
    TRY(packed_file_unpack(&evidence->file, &unpacking));
    evidence->operations = kind->operations;
    return kind->open(evidence);
}

struct error *evidence_open(const char *name, const char *sysroot, struct warnings *warnings, struct evidence **out) {
    return evidence_open_series((char *const[]){(char *)name}, 1, sysroot, warnings, out);
}

struct error *evidence_open_series(char *const *names, size_t count, const char *sysroot, struct warnings *warnings,
                                   struct evidence **out) {
    struct stat status;
    *out = NULL;
    if (sysroot && (stat(sysroot, &status) != 0 || !S_ISDIR(status.st_mode)))
        return error_new(ERROR_USAGE, "--sysroot needs a folder, and %s is none", sysroot);
    struct evidence *evidence = memory_allocate(1, sizeof *evidence);
    *evidence = (struct evidence){
        .sysroot = sysroot, .warnings = warnings, .further_names = names + 1, .further_count = count - 1};
    struct error *error = open_by_kind(evidence, names[0]);
    if (error)
        evidence_close(evidence);
    else
        *out = evidence;
    return error;
}

void evidence_close(struct evidence *evidence) {
    if (!evidence)
        return;
    if (evidence->operations)
        evidence->operations->close(evidence);
    mapped_file_close(&evidence->file);
    free(evidence);
}

const struct jvm_facts *evidence_jvm(const struct evidence *evidence) {
    return &evidence->facts;
}
