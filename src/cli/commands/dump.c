#include "base/budget.h"
#include "base/cstring.h"
#include "base/json.h"
#include "base/mounts.h"
#include "base/output_file.h"
#include "base/text.h"
#include "evidence/heap.h"
#include "formats/hprof/hprof.h"
#include "hotspot/gc/heap_use.h"

#include <inttypes.h>

static struct error *append(void *file, const void *bytes, size_t size) {
    return output_file_write(file, bytes, size);
}

static void print_result(struct invocation *invocation, const struct census *census, const char *path,
                         const struct hprof_output *written) {
    struct output *output = &invocation->output;
    if (option_value(invocation, "json")) {
        json_begin_document(output, "jloupe.dump");
        json_target(output, census->heap->vm);
        json_string(output, "file", path);
        json_coverage(output, census);
        json_unsigned(output, "objects", written->objects);
        json_unsigned(output, "file_bytes", written->bytes);
        json_end_document(output, &invocation->warnings);
        return;
    }
    buffer_add_string(&output->text, "Wrote ");
    text_add_escaped(&output->text, path);
    buffer_printf(&output->text, ": %" PRIu64 " objects in ", written->objects);
    output_size(output, written->bytes);
    buffer_add_string(&output->text, ".\n");
}

/* The size of a live or compressed dump shows only as it is written. */
static struct error *check_room(struct invocation *invocation, struct vm *vm, const struct output_file *file) {
    if (!vm->target->is_live || option_value(invocation, "live") || string_ends_with(file->path, ".gz") ||
        !file_is_in_memory(file->descriptor) || capture_size(vm).most <= budget_read().lasting)
        return NULL;
    TRY(vm_pause(vm));
    uint64_t used = heap_use_read(vm, (struct heap_use_variables){0}).used;
    TRY(vm_resume(vm));
    return output_file_expect(file, used / 2); /* What is used includes gaps between objects. */
}

static struct error *write_dump(struct invocation *invocation, const char *path, struct output_file *file) {
    struct vm *vm;
    TRY(open_vm(invocation, invocation->operands[0], &vm));
    struct error *error = check_room(invocation, vm, file);
    if (error) {
        close_vm(vm);
        return error;
    }
    struct heap_target target;
    TRY(open_heap_of(invocation, vm, &target));
    struct census census;
    struct hprof_output written = {.write = append, .context = file, .compresses = string_ends_with(path, ".gz")};
    census_open(&census, target.heap, option_value(invocation, "live"),
                (struct root_options){.frames_in_chunks = true});
    error = hprof_write(&census, &written);
    error = error_first(vm_check(target.vm), error);
    if (!error)
        error = output_file_commit(file);
    if (!error) {
        census_warn(&census);
        print_result(invocation, &census, path, &written);
    }
    census_close(&census);
    close_heap(&target);
    return error;
}

static struct error *run(struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path)
        return error_new(ERROR_USAGE, "dump needs -o FILE");
    struct output_file file;
    TRY(output_file_open(&file, path, option_value(invocation, "force"), invocation->operands[0]));
    struct error *error = write_dump(invocation, path, &file);
    output_file_discard(&file);
    return error;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "TARGET -o FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Write the heap as an HPROF file, for Eclipse MAT, VisualVM and the like",
    .examples = "  jloupe dump 4242 -o heap.hprof\n"
                "  jloupe dump --live core.4242 -o heap.hprof.gz\n",
    .options =
        {
            {"output", "FILE", "where to write it; compressed if the name ends in .gz", 'o'},
            {"live", NULL, "write only what a full collection would keep, without running one", 0},
            FORCE_OPTION,
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
