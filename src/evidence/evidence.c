#include "evidence/evidence.h"

#include "base/budget.h"
#include "base/json.h"
#include "hotspot/heap/extent.h"
#include "hotspot/runtime/flags.h"

#include <sys/stat.h>
#include <time.h>

enum {
    LEAST_BYTES_BESIDE_HEAP = 64 << 20
};

/* Beside its heap a JVM has classes, code and the collector's tables. */
static void leave_room_for(struct vm *vm) {
    uint64_t heap = vm_flag_number(vm, XX_MAX_HEAP_SIZE);
    budget_protect(vm->target->pid, heap + heap / 8 + LEAST_BYTES_BESIDE_HEAP);
}

struct error *open_vm(struct invocation *invocation, const char *target_name, struct vm **out) {
    const char *sysroot = option_value(invocation, "sysroot");
    struct stat status;
    if (sysroot && (stat(sysroot, &status) != 0 || !S_ISDIR(status.st_mode)))
        return error_new(ERROR_USAGE, "--sysroot needs a folder, and %s is none", sysroot);
    struct target *target;
    TRY(target_open(target_name, sysroot, &invocation->warnings, &target));
    struct error *error = vm_open(target, out);
    if (!error)
        error = vm_prepare(*out);
    if (!error && target->is_live)
        leave_room_for(*out);
    if (error) {
        vm_close(*out);
        target_close(target);
        *out = NULL;
    }
    return error;
}

struct error *check_printed(struct invocation *invocation, struct vm *vm) {
    struct error *error = vm_check(vm);
    if (error)
        invocation->output.text.length = 0;
    return error;
}

void close_vm(struct vm *vm) {
    struct target *target = vm ? vm->target : NULL;
    vm_close(vm);
    target_close(target);
}

struct error *capture_vm(struct vm *vm, int descriptor) {
    struct capture *capture;
    TRY(capture_begin(vm->target, descriptor, heap_finder_of(vm), &capture));
    struct error *error = vm_pause(vm);
    if (!error)
        error = capture_finish(capture);
    capture_close(capture);
    return error;
}

const char *vm_product_name(struct vm *vm) {
    const char *end = strstr(vm->build, " (");
    return arena_copy_text(&vm->arena, vm->build, end ? (size_t)(end - vm->build) : strlen(vm->build));
}

const char *vm_jdk_version(struct vm *vm) {
    const char *start = vm->has.jdk_numbering ? NULL : strstr(vm->build, "(1.");
    return start ? arena_copy_text(&vm->arena, start + 1, strcspn(start + 1, ")")) : vm->version;
}

void json_target(struct output *output, struct vm *vm) {
    const struct target *target = vm->target;
    char time_text[32];
    struct tm utc;
    json_begin_object(output, "target");
    json_integer(output, "pid", target->process_id);
    json_integer(output, "inner_pid", target->inner_id);
    json_string(output, "core", target->is_live || target->is_snapshot ? NULL : target->name);
    json_string(output, "time",
                gmtime_r(&target->time, &utc) && strftime(time_text, sizeof time_text, "%FT%TZ", &utc) ? time_text
                                                                                                       : NULL);
    json_real(output, "paused_ms", (double)(int64_t)(target->paused_seconds * 1e6) / 1e3);
    json_string(output, "vm", vm_product_name(vm));
    json_string(output, "version", vm_jdk_version(vm));
    json_integer(output, "release", vm->release);
    json_end_object(output);
}
