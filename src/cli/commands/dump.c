#include "base/cstring.h"
#include "cli/command.h"
#include "evidence/copy.h"
#include "evidence/heap.h"
#include "formats/hprof/hprof.h"
#include "render/files.h"

static struct error *append(void *file, const void *bytes, size_t size) {
    return output_file_write(file, bytes, size);
}

static struct error *write_heap(struct invocation *invocation, struct heap *heap, struct output_file *file) {
    const char *path = file->path;
    struct hprof_output written = {.write = append, .context = file, .compresses = string_ends_with(path, ".gz")};
    TRY(hprof_write(heap, &written));
    TRY(heap_conclude(heap));
    TRY(output_file_commit(file));
    struct dump_summary summary = {written.objects, written.bytes, heap->coverage, heap->bytes_not_understood};
    if (option_value(invocation, "json"))
        dump_print_json(&invocation->output, heap->jvm, path, &summary);
    else
        dump_print_text(&invocation->output, path, &summary);
    return NULL;
}

static struct error *write_dump(struct invocation *invocation, struct output_file *file) {
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct heap_options options = {.only_live = option_value(invocation, "live"), .frames_in_chunks = true};
    struct heap *heap = NULL;
    struct error *error = evidence_expect_jvm(evidence, "a JVM to dump");
    /* The size of a live or compressed dump shows only as it is written. */
    if (!error && !options.only_live && !string_ends_with(file->path, ".gz"))
        error = evidence_expect_heap_in(evidence, file);
    if (!error)
        error = evidence_open_heap(evidence, options, &heap);
    if (!error)
        error = write_heap(invocation, heap, file);
    heap_close(heap);
    evidence_close(evidence);
    return error;
}

static struct error *run(struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path)
        return error_new(ERROR_USAGE, "dump needs -o FILE");
    struct output_file file;
    TRY(output_file_open(&file, path, option_value(invocation, "force"), invocation->operands[0]));
    struct error *error = write_dump(invocation, &file);
    output_file_discard(&file);
    return error;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "TARGET -o FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = JVM_TARGETS,
    .summary = "Write the heap as an HPROF file, for Eclipse MAT, VisualVM and the like",
    .examples = "  jloupe dump 4242 -o heap.hprof\n"
                "  jloupe dump --live core.4242 -o heap.hprof.gz\n",
    .options =
        {
            {"output", "FILE", "the file to write, which is compressed if its name ends in .gz", 'o'},
            {"live", NULL, "write only what a full collection would keep, without running one", 0},
            FORCE_OPTION,
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
