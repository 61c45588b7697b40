#include "base/cstring.h"
#include "base/json.h"
#include "base/output_file.h"
#include "base/text.h"
#include "evidence/heap.h"

#include <sys/stat.h>

static struct error *write_capture(struct vm *vm, int descriptor) {
    struct error *error = capture_vm(vm, descriptor);
    if (!error && vm->is_collecting)
        warn_partial(vm->warnings, "the JVM did not leave its garbage collection, so parts of the heap may be "
                                   "unreadable in this capture; its threads are whole");
    return error;
}

/* A capture is whole if it reads back so. One that does not is kept all the same, as there may be no second chance. */
static void check_capture(struct invocation *invocation, struct vm *process, int descriptor) {
    struct vm *copy = NULL;
    struct error *error = open_vm(invocation, arena_printf(&process->arena, "/proc/self/fd/%d", descriptor), &copy);
    if (error)
        warn_partial(process->warnings, "the capture does not read back: %s", error->message);
    else if (target_has_lost_any(copy->target))
        warn_partial(process->warnings, "the capture is not whole; what it lacks will be read as missing");
    error_free(error);
    close_vm(copy);
}

static void print_result(struct invocation *invocation, struct vm *vm, const char *path, const struct stat *status) {
    struct output *output = &invocation->output;
    uint64_t stored = (uint64_t)status->st_blocks * 512;
    if (option_value(invocation, "json")) {
        json_begin_document(output, "jloupe.capture");
        json_target(output, vm);
        json_string(output, "file", path);
        json_unsigned(output, "stored_bytes", stored);
        json_unsigned(output, "apparent_bytes", status->st_size);
        json_unsigned(output, "threads", vm->target->threads.count);
        json_end_document(output, vm->warnings);
        return;
    }
    buffer_add_string(&output->text, "Wrote ");
    text_add_escaped(&output->text, path);
    buffer_add_string(&output->text, ": ");
    output_size(output, stored);
    buffer_add_string(&output->text, " on disk, ");
    output_size(output, status->st_size);
    buffer_printf(&output->text, " with its holes. The JVM was paused for %.0f ms.\n",
                  vm->target->paused_seconds * 1e3);
}

static struct error *run(struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path)
        return error_new(ERROR_USAGE, "capture needs -o FILE");
    if (!string_is_number(invocation->operands[0]))
        return error_new(ERROR_USAGE, "capture needs a process id from `jloupe ps`, and \"%s\" is none",
                         invocation->operands[0]);
    struct output_file file;
    TRY(output_file_open(&file, path, option_value(invocation, "force"), invocation->operands[0]));
    struct vm *vm = NULL;
    struct stat status = {0};
    struct error *error = open_vm(invocation, invocation->operands[0], &vm);
    if (!error)
        error = output_file_expect(&file, capture_size(vm).least);
    if (!error)
        error = write_capture(vm, file.descriptor);
    if (!error)
        check_capture(invocation, vm, file.descriptor);
    if (!error && fstat(file.descriptor, &status) != 0)
        error = error_from_errno("cannot write %s", path);
    if (!error)
        error = output_file_expect(&file, (uint64_t)status.st_blocks * 512);
    if (!error)
        error = output_file_commit(&file);
    if (!error)
        print_result(invocation, vm, path, &status);
    output_file_discard(&file);
    close_vm(vm);
    return error;
}

const struct command capture_command = {
    .name = "capture",
    .operands = "PID -o FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Write a core file of a running JVM, after a short pause",
    .examples = "  jloupe capture 4242 -o service.core\n"
                "  jloupe stack service.core\n",
    .options = {{"output", "FILE", "where to write the core", 'o'}, FORCE_OPTION, JSON_OPTION},
    .run = run,
};
