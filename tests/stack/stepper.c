/*
 * stepper PID THREAD_ID STEPS: single-steps one thread of a JVM, and walks its stack at every instruction. Prints a
 * line whenever the stack changes or a safepoint begins: how the walk went, the code that the pc is in, and the
 * physical frames, oldest first. Where the CPU cannot step, the thread runs for a moment instead, and an empty line
 * says so.
 */
#include "hotspot/threads/platform_thread.h"

#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void check(struct error *error) {
    if (error) {
        fprintf(stderr, "stepper: %s\n", error->message);
        exit(1);
    }
}

static void describe(const struct frame_walk *walk, struct buffer *out) {
    out->length = 0;
    buffer_add_string(out, walk->problem ? "incomplete" : "whole");
    for (size_t i = walk->frames.count; i--;) {
        const struct frame *frame = &walk->frames.items[i];
        size_t scopes = frame->location ? 1 : frame->site->scope_count;
        for (size_t scope = scopes; scope--;) {
            const struct method *method =
                (frame->location ? frame->location : frame->site->scopes[scope].location)->method;
            buffer_printf(out, "%c%s.%s", scope + 1 == scopes ? ' ' : '|', method->holder->name, method->name);
        }
    }
}

/* A trap between a load that reserves and its store makes the pair start again, for ever. */
static bool is_reserving_load(struct vm *vm, uint64_t pc) {
    uint32_t form = target_number(vm->target, pc, 4) & 0xfc0007fe;
    return vm->target->arch == &arch_ppc64 && (form == 0x7c000028 || form == 0x7c0000a8); /* lwarx, ldarx */
}

/* Returns whether that was a single step. */
static bool advance(struct vm *vm, const struct platform_thread *thread, long signal) {
    if (!is_reserving_load(vm, thread->registers.pc) && ptrace(PTRACE_SINGLESTEP, thread->target_id, 0, signal) == 0)
        return true;
    ptrace(PTRACE_CONT, thread->target_id, 0, signal);
    usleep(1000);
    ptrace(PTRACE_INTERRUPT, thread->target_id, 0, 0);
    return false;
}

static void step_through(struct vm *vm, struct platform_thread *thread, long steps) {
    struct frame_walk walk = {.vm = vm};
    struct buffer current = {0}, previous = {0};
    int status;
    for (long step = 0; step < steps && waitpid(thread->target_id, &status, __WALL) > 0 && WIFSTOPPED(status); step++) {
        uint64_t general[MOST_GENERAL_REGISTERS];
        ptrace(PTRACE_GETREGSET, thread->target_id, NT_PRSTATUS, &(struct iovec){general, sizeof general});
        vm->target->arch->decode_registers(general, &thread->registers);
        target_forget_memory(vm->target);
        platform_thread_walk(thread, &walk);
        describe(&walk, &current);
        const struct blob *blob = blob_at(vm, thread->registers.pc);
        bool enters_safepoint = blob && thread->registers.pc == blob->code && strcmp(blob->name, "SafepointBlob") == 0;
        if (enters_safepoint || strcmp(buffer_string(&current), buffer_string(&previous)) != 0) {
            printf("%ld\t%s+%#lx %016lx\t%s\n", step,
                   !blob          ? "native"
                   : blob->method ? blob->method->name
                                  : blob->name,
                   thread->registers.pc - (blob ? blob->code : 0), __builtin_bswap64(vm_word(vm, thread->registers.pc)),
                   current.data);
            previous.length = 0;
            buffer_add_string(&previous, current.data);
        }
        long signal = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
        if (!advance(vm, thread, signal)) {
            putchar('\n');
            previous.length = 0;
        }
    }
    waitpid(thread->target_id, &status, __WALL);
    ptrace(PTRACE_DETACH, thread->target_id, 0, WSTOPSIG(status) == SIGTRAP ? 0L : WSTOPSIG(status));
    VECTOR_FREE(&walk.frames);
    buffer_free(&current);
    buffer_free(&previous);
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    struct warnings warnings = {0};
    struct target *target;
    struct vm *vm;
    platform_thread_list threads = {0};
    check(target_open(argv[1], NULL, &warnings, &target));
    check(vm_open(target, &vm));
    check(vm_prepare(vm));
    check(vm_pause(vm));
    platform_threads_list(vm, &threads);
    check(vm_resume(vm));
    VECTOR_EACH (thread, &threads) {
        if (thread->target_id != atoi(argv[2]))
            continue;
        if (ptrace(PTRACE_SEIZE, thread->target_id, 0, 0) != 0 ||
            ptrace(PTRACE_INTERRUPT, thread->target_id, 0, 0) != 0)
            check(error_from_errno("cannot trace the thread"));
        step_through(vm, thread, atol(argv[3]));
    }
    VECTOR_FREE(&threads);
    vm_close(vm);
    target_close(target);
    warnings_free(&warnings);
    return 0;
}
