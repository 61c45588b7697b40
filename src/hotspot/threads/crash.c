#include "hotspot/threads/crash.h"

#include "base/cstring.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/runtime/unexported_variables.h"
#include "hotspot/threads/platform_thread.h"
#include "target/symbols.h"
#include "target/unwind.h"

#include <signal.h>

enum {
    DEEPEST_ERROR_HANDLER = 200,
    LONGEST_MESSAGE = 2000,
    GUARD_BYTES = 32 << 10,
    ABORT_MESSAGE_TEXT = 4, /* glibc keeps a length first. */
};

struct vm_error {
    int32_t id;
    uint64_t message, detail, thread, signal_info, context, size;
    uint64_t pc, thread_id;
    bool is_lost; /* JDK 8 keeps it on the stack of the thread that failed. */
};

uint64_t crash_find_variable(struct vm *vm) {
    if (!vm->runtime.has.static_error_record)
        return symbols_find_private(vm->libjvm, "_ZN7VMError11first_errorE");
    return symbols_find_private(vm->libjvm, "_ZN7VMError3_idE");
}

static uint64_t private_word(struct vm *vm, const char *name) {
    uint64_t address = symbols_find_private(vm->libjvm, name);
    return address ? vm_word(vm, address) : 0;
}

static struct vm_error read_vm_error(struct vm *vm, uint64_t variable) {
    struct vm_error error = {.thread = vm_has(vm, VM_ERROR_THREAD) ? vm_static(vm, VM_ERROR_THREAD) : 0};
    uint64_t record = variable && !vm->runtime.has.static_error_record ? vm_word(vm, variable) : 0;
    if (record) {
        error = (struct vm_error){.id = (int32_t)vm_word(vm, record + ERROR_ID_IN_JDK8),
                                  .message = vm_word(vm, record + ERROR_MESSAGE_IN_JDK8),
                                  .detail = vm_word(vm, record + ERROR_DETAIL_IN_JDK8),
                                  .thread = vm_word(vm, record + ERROR_THREAD_IN_JDK8),
                                  .signal_info = vm_word(vm, record + ERROR_SIGNAL_INFO_IN_JDK8),
                                  .context = vm_word(vm, record + ERROR_CONTEXT_IN_JDK8),
                                  .size = vm_word(vm, record + ERROR_SIZE_IN_JDK8)};
        error.is_lost = !error.id;
    } else if (variable && vm->runtime.has.static_error_record &&
               (error.id = (int32_t)target_number(vm->target, variable, 4))) {
        error.message = private_word(vm, "_ZN7VMError8_messageE");
        error.detail = symbols_find_private(vm->libjvm, "_ZN7VMError11_detail_msgE");
        error.signal_info = private_word(vm, "_ZN7VMError8_siginfoE");
        error.context = private_word(vm, "_ZN7VMError8_contextE");
        error.pc = private_word(vm, "_ZN7VMError3_pcE");
        error.size = private_word(vm, "_ZN7VMError5_sizeE");
    }
    if ((error.id || error.is_lost) && !error.thread)
        error.thread_id =
            private_word(vm, "_ZN7VMError16_first_error_tidE") | private_word(vm, "_ZN7VMError15first_error_tidE");
    return error;
}

/* Ids differ between pid namespaces, so a thread that the JVM knows is recognised by its stack. */
static const struct os_thread *find_thread(struct vm *vm, const struct vm_error *error) {
    const struct target *target = vm->target;
    uint64_t high = error->thread ? vm_get(vm, error->thread, VM_THREAD_STACK_BASE) : 0;
    uint64_t size = error->thread ? vm_get(vm, error->thread, VM_THREAD_STACK_SIZE) : 0;
    const struct os_thread *signalled = NULL;
    VECTOR_EACH (thread, &target->threads) {
        if (!thread->has_registers)
            continue;
        uint64_t control_block = thread->registers.thread_pointer + target->arch->control_block;
        /* JDK 8 records a pthread_t. */
        if (high - thread->registers.value[target->arch->sp_register] < size ||
            error->thread_id == (uint64_t)thread->id || error->thread_id - control_block < CONTROL_BLOCK_BYTES)
            return thread;
        signalled = thread->id == target->signal.thread ? thread : signalled;
    }
    return signalled;
}

static struct fatal_signal read_signal(struct vm *vm, uint64_t info) {
    uint8_t bytes[SIGNAL_INFO_BYTES];
    target_read(vm->target, info, bytes, sizeof bytes);
    return fatal_signal_decode(bytes);
}

static bool is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGTRAP;
}

/* The JVM's own record of the signal needs no unwinding, and so no C library. */
static bool take_recorded_signal(struct vm *vm, const struct vm_error *error, struct crash *crash,
                                 struct thread_fault *fault) {
    const struct arch *arch = vm->target->arch;
    uint8_t context[LARGEST_CONTEXT];
    if (error->id <= 0 || !error->context || !error->signal_info || !read_signal(vm, error->signal_info).number ||
        !target_read(vm->target, error->context, context, arch->context_size))
        return false;
    arch->decode_context(context, &fault->registers);
    crash->kind = CRASH_SIGNAL;
    crash->signal = read_signal(vm, error->signal_info);
    return true;
}

/* The details of a signal lie on its thread's stack, but its number and place are in the JVM's variables. */
static void take_signal_number(struct vm *vm, const struct vm_error *error, struct crash *crash) {
    crash->kind = CRASH_SIGNAL;
    crash->signal = (struct fatal_signal){.number = error->id, .lacks_cause = true};
    crash->is_place_lost = true;
    if (module_at(vm->target, error->pc))
        crash->recorded_place = location_in_native_code(vm, error->pc, false);
}

/* Where the JVM's record is missing, its frames still show that it was the JVM that gave up, and may show why. */
static void take_cause_from_frame(struct vm *vm, const char *name, uint64_t caller, struct crash *crash) {
    bool is_own_abort = string_equals(name, "abort") && module_at(vm->target, caller) == vm->libjvm;
    if (is_own_abort || string_starts_with(name, "VMError::")) {
        crash->is_in_error_handler = true;
        crash->kind = crash->kind == CRASH_ABORT ? CRASH_VM_ERROR : crash->kind;
    } else if (crash->kind == CRASH_VM_ERROR && string_starts_with(name, "report_java_out_of_memory(")) {
        crash->kind = CRASH_OUT_OF_MEMORY;
    }
}

/* Skips the frames of dying. Reporting a fault can fault again, so the oldest signal frame is the one that counts.
 * Returns false if it could not see all of the native frames. */
static bool unwind_to_cause(struct vm *vm, struct crash *crash, struct thread_fault *fault) {
    struct target *target = vm->target;
    struct registers registers = fault->registers;
    bool has_signal = false, is_whole = true;
    for (int depth = 0; depth < DEEPEST_ERROR_HANDLER && !code_cache_holds(vm, registers.pc); depth++) {
        uint64_t inside = registers.pc - registers.pc_is_return_address, start;
        struct module *module = module_at(target, inside);
        const char *name = module ? symbols_function_at(module, inside, &start) : NULL;
        if (name && string_equals(name, "abort") && !has_signal)
            fault->registers = registers;
        uint64_t info = unwind_signal_info(target, &registers);
        enum unwind_result result = unwind_step(target, &registers);
        /* No stack begins with the frame that dies, so one that seems to has been wiped. */
        is_whole = result == UNWIND_CALLER || (result == UNWIND_OUTERMOST && depth);
        if (result != UNWIND_CALLER)
            break;
        if (name && crash->is_cause_lost)
            take_cause_from_frame(vm, name, registers.pc - 1, crash);
        if (!registers.pc_is_return_address && is_fault(read_signal(vm, info).number)) {
            crash->kind = CRASH_SIGNAL;
            crash->signal = read_signal(vm, info);
            fault->registers = registers;
            has_signal = true;
        } else if (name && string_starts_with(name, "VMError::")) {
            fault->registers = registers;
        }
    }
    return is_whole;
}

static const char *text_at(struct vm *vm, uint64_t address) {
    char *text = address ? (char *)target_string(vm->target, address, LONGEST_MESSAGE, snapshot_arena(vm)) : NULL;
    for (size_t length = text ? strlen(text) : 0; length && text[length - 1] == '\n';)
        text[--length] = '\0';
    return text && *text ? text : NULL;
}

/* A failed assertion, or damage that malloc has noticed. */
static const char *read_abort_message(struct vm *vm) {
    struct module *libc = module_named(vm->target, "libc.so");
    libc = libc ? libc : module_named(vm->target, "libc-");
    uint64_t variable = libc ? symbols_find_exported(libc, "__abort_msg") : 0;
    uint64_t message = variable ? vm_word(vm, variable) : 0;
    return message ? text_at(vm, message + ABORT_MESSAGE_TEXT) : NULL;
}

static void describe_vm_error(struct vm *vm, const struct vm_error *error, struct crash *crash) {
    const char *message = text_at(vm, error->message), *detail = text_at(vm, error->detail);
    uint8_t cause = error->id < 0 ? (uint8_t)error->id : 0;
    crash->message = message && detail ? arena_printf(snapshot_arena(vm), "%s: %s", message, detail) : message ?: detail;
    crash->kind = CRASH_VM_ERROR;
    if (crash->message && strstr(crash->message, "OutOfMemory encountered: ")) {
        crash->kind = CRASH_OUT_OF_MEMORY;
        crash->message = strstr(crash->message, "encountered: ") + strlen("encountered: ");
    } else if (cause && (cause <= ERROR_LAST_OF_NATIVE_MEMORY || cause == ERROR_OF_ARENA)) {
        crash->kind = CRASH_NO_NATIVE_MEMORY;
        crash->wanted_bytes = error->size;
    }
}

static bool is_own(const struct target *target, const struct fatal_signal *signal) {
    return signal->number && !signal->lacks_cause && signal->code <= 0 && signal->sender == target->inner_id;
}

/* A debugger takes its breakpoint out of the code before it writes a core. A trap of the program's own stays. */
static bool is_at_breakpoint(struct target *target) {
    enum {
        X86_TRAP = 0xcc
    };
    const struct fatal_signal *signal = &target->signal;
    uint8_t last;
    if (signal->number != SIGTRAP || !target->threads.count)
        return false;
    return signal->code == TRAP_TRACE || signal->code == TRAP_HWBKPT ||
           (target->arch->elf_machine == EM_X86_64 &&
            target_read(target, target->threads.items[0].registers.pc - 1, &last, 1) && last != X86_TRAP);
}

/* A signal that came from a terminal, a debugger or another process is how a core is asked for. */
static enum crash_kind classify(struct target *target) {
    const struct fatal_signal *signal = &target->signal;
    if (is_at_breakpoint(target))
        return CRASH_NONE;
    bool is_from_kernel = signal->code > 0 && signal->code <= SI_KERNEL; /* Above that are a tracer's own stops. */
    if (is_from_kernel && (is_fault(signal->number) || signal->number == SIGSYS || signal->number == SIGXCPU))
        return CRASH_SIGNAL;
    return is_own(target, signal) && signal->number != SIGSTOP ? CRASH_ABORT : CRASH_NONE;
}

/* The kernel gives no address if it finds no room for the handler, so it is the stack pointer that tells. */
static bool is_out_of_stack(struct vm *vm, const struct crash *crash, const struct thread_fault *fault) {
    uint64_t sp = fault->registers.value[vm->target->arch->sp_register];
    bool is_at_end = crash->signal.code != SI_KERNEL && crash->signal.address - sp + PAGE_BYTES < 2 * PAGE_BYTES;
    platform_thread_list threads = {0};
    platform_threads_list(vm, &threads);
    VECTOR_EACH (thread, &threads)
        is_at_end |= thread->target_id == fault->thread && sp < thread->stack_low + GUARD_BYTES;
    VECTOR_FREE(&threads);
    return is_at_end;
}

/* A stack leaves out such a stub if it was called as a leaf. The interpreter stands for the method that it runs. */
static const struct location *find_stub(struct vm *vm, uint64_t pc) {
    const struct blob *blob = code_cache_holds(vm, pc) ? blob_at(vm, pc) : NULL;
    bool is_stub = blob && !blob->method && blob->name && !string_equals(blob->name, "Interpreter");
    return is_stub ? location_in_stub(vm, blob->address, blob->name) : NULL;
}

static const char *expand_process_id(struct vm *vm, const char *pattern) {
    struct buffer path = {0};
    for (const char *next = pattern; *next; next++) {
        if (string_starts_with(next, "%p"))
            buffer_printf(&path, "%d", vm->target->inner_id);
        else
            buffer_add_char(&path, *next);
        next += string_starts_with(next, "%p") || string_starts_with(next, "%%");
    }
    const char *copy = arena_copy_text(snapshot_arena(vm), path.data, path.length);
    buffer_free(&path);
    return copy;
}

static void find_report(struct vm *vm, struct crash *crash) {
    const char *pattern = vm_flag_text(vm, XX_ERROR_FILE);
    crash->error_file = *pattern ? expand_process_id(vm, pattern) : NULL;
    crash->report = vm_flag_number(vm, XX_SUPPRESS_FATAL_ERROR_MESSAGE) ? REPORT_SUPPRESSED
                    : vm_flag_number(vm, XX_ERROR_FILE_TO_STDOUT)       ? REPORT_ON_STDOUT
                    : vm_flag_number(vm, XX_ERROR_FILE_TO_STDERR)       ? REPORT_ON_STDERR
                                                                        : REPORT_IN_FILE;
}

void crash_read(struct vm *vm, uint64_t variable, struct crash *out, struct thread_fault *fault) {
    REQUIRE(vm_is_paused(vm));
    *fault = (struct thread_fault){0};
    struct target *target = vm->target;
    struct vm_error error = read_vm_error(vm, variable);
    *out = (struct crash){.kind = classify(target),
                          .signal = target->signal,
                          .is_in_error_handler = error.id || error.thread || error.is_lost,
                          .has_symbols = variable,
                          .is_checked = variable || vm_has(vm, VM_ERROR_THREAD)};
    if (!vm->salvage)
        find_report(vm, out);
    if (out->is_in_error_handler)
        describe_vm_error(vm, &error, out);
    const struct os_thread *thread = out->kind != CRASH_NONE ? find_thread(vm, &error) : NULL;
    /* Either the JVM's record or the whole stack would show its error handler. */
    bool lacks_record = vm->salvage || !out->is_checked;
    out->is_cause_lost = error.is_lost || (lacks_record && !error.id && out->kind != CRASH_NONE);
    if (thread)
        *fault = (struct thread_fault){.thread = thread->id, .registers = thread->registers};
    bool is_unwound = thread && (take_recorded_signal(vm, &error, out, fault) || unwind_to_cause(vm, out, fault));
    out->is_place_lost = !is_unwound && out->kind != CRASH_SIGNAL;
    out->is_cause_lost &= out->kind == CRASH_VM_ERROR || (out->kind == CRASH_ABORT && !is_unwound);
    if (error.id > 0 && out->kind != CRASH_SIGNAL)
        take_signal_number(vm, &error, out);
    if (!thread)
        return;
    fault->registers.thread_pointer = thread->registers.thread_pointer;
    if (out->kind == CRASH_ABORT)
        out->message = read_abort_message(vm);
    if (out->kind == CRASH_SIGNAL && is_own(target, &out->signal))
        out->kind = CRASH_ABORT;
    out->is_out_of_stack = out->kind == CRASH_SIGNAL && !out->is_place_lost && is_out_of_stack(vm, out, fault);
    if (out->kind == CRASH_SIGNAL && !out->is_place_lost)
        out->faulting_stub = find_stub(vm, fault->registers.pc);
    /* A call to where no code is faults before anything there has run. */
    struct registers caller = fault->registers;
    if (out->kind == CRASH_SIGNAL && out->signal.number == SIGSEGV && out->signal.code > 0 &&
        out->signal.address == caller.pc && unwind_step_from_call(target, &caller) == UNWIND_CALLER) {
        out->is_stray_call = fault->is_stray_call = true;
        fault->stray_pc = fault->registers.pc;
        fault->registers = caller;
    }
}
