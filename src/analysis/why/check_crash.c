/* A JVM that has crashed: of what, on which thread, and where. */
#include "analysis/why/examination.h"
#include "base/cstring.h"

#include <signal.h>

enum {
    NULL_PAGE_BYTES = 1 << 16
};

static const char *name_signal(struct arena *arena, int number) {
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT", [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",   [SIGTRAP] = "SIGTRAP",
        [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS", [SIGFPE] = "SIGFPE",   [SIGSEGV] = "SIGSEGV", [SIGSTOP] = "SIGSTOP",
        [SIGXCPU] = "SIGXCPU", [SIGSYS] = "SIGSYS", [SIGXFSZ] = "SIGXFSZ"};
    return (size_t)number < COUNT_OF(names) && names[number] ? names[number] : arena_printf(arena, "signal %d", number);
}

static const char *explain_bad_address(struct arena *arena, const struct crash *crash) {
    unsigned long long address = crash->signal.address;
    if (crash->is_stray_call)
        return arena_printf(arena, "It called address 0x%llx, where there is no code.", address);
    if (crash->is_out_of_stack)
        return "It ran out of stack. Native code has no StackOverflowError: end the recursion, or raise -Xss.";
    if (crash->signal.code == SI_KERNEL)
        return "The CPU gave no address. Mostly the pointer was garbage, or not aligned for its instruction.";
    if (address < NULL_PAGE_BYTES)
        return arena_printf(arena, "It used address 0x%llx: a null pointer.", address);
    const char *fault = crash->signal.code == SEGV_MAPERR ? "where nothing is mapped" : "which is protected";
    return arena_printf(arena, "It used address 0x%llx, %s.", address, fault);
}

static const char *explain_bus_error(struct arena *arena, const struct fatal_signal *signal) {
    const char *fault = "which the hardware refused";
    if (signal->code == BUS_ADRERR)
        fault = "which has no memory behind it. Mostly that is a mapped file that was cut short, or whose disk is full";
    else if (signal->code == BUS_ADRALN)
        fault = "which is not aligned for its instruction";
    else if (signal->code == BUS_MCEERR_AR || signal->code == BUS_MCEERR_AO)
        fault = "where the machine's memory has failed";
    return arena_printf(arena, "The address was 0x%llx, %s.", (unsigned long long)signal->address, fault);
}

static const char *explain_signal(struct arena *arena, const struct crash *crash) {
    const struct fatal_signal *signal = &crash->signal;
    if (signal->code <= 0)
        return arena_printf(
            arena, "%s sent the signal. It was no fault, so the stack is just where the thread happened to be.",
            signal->sender ? arena_printf(arena, "Process %d", signal->sender) : "A process outside its container");
    switch (signal->number) {
    case SIGSEGV:
        return explain_bad_address(arena, crash);
    case SIGBUS:
        return explain_bus_error(arena, signal);
    case SIGFPE:
        return signal->code == FPE_INTDIV || signal->code == FPE_INTOVF
                   ? "It divided an integer by zero, or the result overflowed."
                   : "An arithmetic instruction trapped. Native code may have turned floating-point traps on.";
    case SIGSYS:
        return "It made a system call that the process is not allowed.";
    case SIGXCPU:
        return "The process used up its limit of CPU time.";
    case SIGILL:
    case SIGTRAP:
        return "It came to an instruction that is a trap, or that this CPU lacks.";
    default:
        return "The kernel raised the signal.";
    }
}

/* The C library, and those through which Java calls any function, mostly just carry out what they were told. */
static bool is_go_between(const struct location *location) {
    static const char *const prefixes[] = {"libc.so", "libc-", "ld-musl-", "libpthread",     "libffi.so", "libffi-",
                                           "libjffi", "jffi",  "jna",      "libjnidispatch", "[vdso]"};
    for (size_t i = 0; location->library && i < COUNT_OF(prefixes); i++) {
        if (string_starts_with(location->library, prefixes[i]))
            return true;
    }
    return false;
}

static bool is_in_other_than_jvm(const struct location *location) {
    return location && location->library && !string_equals(location->library, "libjvm.so");
}

static bool is_in_call_library(const struct location *location) {
    const char *holder = location->kind == LOCATION_JAVA ? location->method->holder->name : "";
    return string_starts_with(holder, "com.sun.jna.") || string_starts_with(holder, "com.kenai.jffi.") ||
           string_starts_with(holder, "java.lang.invoke.") || string_starts_with(holder, "jdk.internal.foreign.") ||
           strstr(holder, "$Proxy");
}

static const struct location *find_culprit(const struct java_thread *thread, bool is_stray_call) {
    const struct stack *stack = thread->stack;
    for (size_t i = is_stray_call; i < stack->count; i++) {
        const struct location *location = stack->frames[i].location;
        if (location->kind != LOCATION_STUB && !is_go_between(location) && !is_in_call_library(location))
            return location;
    }
    return stack->count ? stack->frames[0].location : NULL;
}

/* The frame whose instruction faulted. NULL for any other end, and for a call to where no code is. */
static const struct location *find_faulting(const struct crash *crash, const struct java_thread *thread) {
    bool is_fault = crash->kind == CRASH_SIGNAL && crash->signal.code > 0 && !crash->is_stray_call;
    if (!is_fault || crash->is_place_lost || !thread || !thread->stack->count)
        return NULL;
    return crash->faulting_stub ? crash->faulting_stub : thread->stack->frames[0].location;
}

static const char *word_place(struct arena *arena, const struct location *faulting, const struct location *culprit) {
    if (faulting && faulting != culprit)
        return arena_printf(arena, " in %s, called from %s", phrase_location(arena, faulting),
                            phrase_location(arena, culprit));
    return culprit ? arena_printf(arena, " in %s", phrase_location(arena, culprit)) : "";
}

/* Of a stack that breaks off, the frames of the C library and of the JVM may be those of dying. */
static const struct location *find_place(const struct crash *crash, const struct java_thread *thread) {
    const struct location *culprit = thread ? find_culprit(thread, crash->is_stray_call) : NULL;
    bool is_telling = !crash->is_in_error_handler && is_in_other_than_jvm(culprit) && !is_go_between(culprit);
    return !crash->is_place_lost || is_telling ? culprit : crash->recorded_place;
}

static const char *explain_vm_error(const struct crash *crash, const char *message) {
    if (!crash->has_symbols)
        return " The cause, which may be a lack of memory, cannot be read without .symtab in libjvm.so.";
    return crash->is_cause_lost ? " Its record of the cause, which may be a lack of memory, is lost." : message;
}

static void word_crash(struct examination *examination, struct finding *finding, const char *place) {
    struct arena *arena = examination->arena;
    const struct crash *crash = &examination->diagnosis->seen.crash;
    const char *signal = name_signal(arena, crash->signal.number);
    const char *message = crash->message ? arena_printf(arena, " The message was: %s", crash->message) : "";
    if (crash->kind == CRASH_SIGNAL && crash->signal.lacks_cause) {
        finding->title = arena_printf(arena, "The JVM was ended by a %s%s", signal, place);
        finding->explanation = "The JVM's own record names the signal. Whether it was a fault or was sent is lost, "
                               "and so is its address.";
    } else if (crash->kind == CRASH_SIGNAL && crash->signal.code <= 0) {
        finding->title = arena_printf(arena, "The JVM was killed by a %s that was sent to it", signal);
        finding->explanation = explain_signal(arena, crash);
    } else if (crash->kind == CRASH_SIGNAL) {
        finding->title = arena_printf(arena, "The JVM crashed with %s%s", signal, place);
        finding->explanation = explain_signal(arena, crash);
    } else if (crash->is_cause_lost && crash->is_in_error_handler && crash->is_place_lost) {
        finding->title = "The JVM stopped in its error handler, for a reason that the core has lost";
        finding->explanation = "It may have been a fault, a fatal error or a lack of memory.";
    } else if (crash->is_cause_lost && crash->kind == CRASH_ABORT) {
        finding->title = arena_printf(arena, "The JVM ended with %s, for a reason that the core has lost", signal);
        finding->explanation = arena_printf(arena,
                                            "Native code may have called abort(), but the JVM does so too after "
                                            "a fault or a fatal error.%s",
                                            message);
    } else if (crash->kind == CRASH_ABORT) {
        finding->title = arena_printf(arena, "The JVM was aborted with %s%s", signal, place);
        finding->explanation = arena_printf(arena, "Code in the process itself asked for that.%s", message);
    } else if (crash->kind == CRASH_OUT_OF_MEMORY) {
        finding->title =
            arena_printf(arena, "The JVM stopped itself at an OutOfMemoryError%s%s",
                         crash->message ? ": " : ", whose message is lost", crash->message ? crash->message : "");
        finding->explanation = "-XX:+CrashOnOutOfMemoryError asks for that. The thread shown made the allocation that "
                               "failed, and need not be the one that used up the memory.";
    } else if (crash->kind == CRASH_NO_NATIVE_MEMORY) {
        finding->title =
            arena_printf(arena, "The JVM could not get %s of native memory", phrase_size(arena, crash->wanted_bytes));
        finding->explanation =
            arena_printf(arena, "The system refused it, for want of memory or by a limit.%s", message);
    } else {
        finding->title = arena_printf(arena, "The JVM stopped at a fatal error%s", place);
        finding->explanation =
            arena_printf(arena, "Its own error handler was running.%s", explain_vm_error(crash, message));
    }
}

static const char *word_report(struct diagnosis *diagnosis) {
    const struct crash *crash = &diagnosis->seen.crash;
    struct arena *arena = &diagnosis->arena;
    const char *usual = arena_printf(arena, "hs_err_pid%d.log", diagnosis->jvm->inner_id);
    switch (crash->report) {
    case REPORT_SUPPRESSED:
        return "The JVM writes no report of its own, because of -XX:+SuppressFatalErrorMessage.";
    case REPORT_ON_STDOUT:
        return "Read the JVM's own report in its standard output.";
    case REPORT_ON_STDERR:
        return "Read the JVM's own report in its standard error.";
    case REPORT_IN_FILE:
        if (!crash->error_file)
            return arena_printf(arena, "Read the JVM's own report, %s in its working folder or else in /tmp.", usual);
        return arena_printf(arena,
                            "Read the JVM's own report, %s%s. If it could not write there, it used its default name, "
                            "in its working folder or in /tmp.",
                            crash->error_file, *crash->error_file == '/' ? "" : " in its working folder");
    default:
        return arena_printf(arena, "Read the JVM's own report, by default %s.", usual);
    }
}

static void advise(struct diagnosis *diagnosis, struct finding *finding, const struct location *faulting,
                   const struct location *culprit) {
    const struct crash *crash = &diagnosis->seen.crash;
    bool is_fault = (crash->kind == CRASH_ABORT && !crash->is_cause_lost) ||
                    (crash->kind == CRASH_SIGNAL && crash->signal.code > 0);
    struct arena *arena = &diagnosis->arena;
    if (faulting && faulting != culprit && is_go_between(faulting) &&
        (culprit->kind == LOCATION_JAVA || is_in_other_than_jvm(culprit)))
        finding_advise(diagnosis, finding,
                       arena_printf(arena, "Look at the arguments that %s passed on to %s.",
                                    phrase_location(arena, culprit), phrase_location(arena, faulting)),
                       NULL);
    else if (is_fault && is_in_other_than_jvm(culprit))
        finding_advise(diagnosis, finding,
                       arena_printf(arena, "Look at %s, and at what was passed to it.", culprit->library), NULL);
    else if (is_fault && !crash->is_place_lost)
        finding_advise(diagnosis, finding,
                       "Look for a wrong use of Unsafe or JNI (-Xcheck:jni finds some). If there is none, the fault is "
                       "the JVM's: try its latest update.",
                       NULL);
    const struct java_thread *thread = diagnosis->seen.dump.faulted;
    if (is_fault && thread && thread->id > 0 && !crash->is_place_lost)
        finding_advise(diagnosis, finding, "See the variables of its Java frames:",
                       arena_printf(arena, "stack --locals --thread '#%lld' %%s", (long long)thread->id));
    if (crash->is_in_error_handler || crash->is_cause_lost || crash->report == REPORT_SUPPRESSED)
        finding_advise(diagnosis, finding, word_report(diagnosis), NULL);
    finding_advise(diagnosis, finding, "See the other threads:", "stack --mixed --group %s");
}

static void note_no_crash(struct diagnosis *diagnosis) {
    const struct fatal_signal *signal = &diagnosis->seen.core_signal;
    bool is_fatal = signal->number && signal->number != SIGSTOP;
    if (is_fatal && signal->lacks_cause)
        check_note(diagnosis, FINDING_CRASH, CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena, "the core was written for a %s, but does not record its cause",
                                name_signal(&diagnosis->arena, signal->number)));
    else if (is_fatal)
        check_note(diagnosis, FINDING_CRASH, CHECK_CLEAR,
                   arena_printf(&diagnosis->arena, "the core was asked for with a %s from outside",
                                name_signal(&diagnosis->arena, signal->number)));
    else if (!diagnosis->seen.crash.is_checked)
        check_note(diagnosis, FINDING_CRASH, CHECK_PARTLY_DONE,
                   "without .symtab, JDK 8 does not show whether its error handler is running");
}

void check_crash(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    struct arena *arena = examination->arena;
    if (diagnosis->seen.crash.kind == CRASH_NONE) {
        note_no_crash(diagnosis);
        return;
    }
    const struct java_thread *thread = diagnosis->seen.dump.faulted;
    const struct location *culprit = find_place(&diagnosis->seen.crash, thread);
    bool lacks_stack = diagnosis->seen.crash.is_place_lost && culprit == diagnosis->seen.crash.recorded_place;
    struct finding *finding = finding_begin(examination, (struct finding){.kind = FINDING_CRASH});
    const struct location *faulting = find_faulting(&diagnosis->seen.crash, thread);
    word_crash(examination, finding, word_place(arena, faulting, culprit));
    if (thread)
        finding_add_thread(finding, thread,
                           lacks_stack ? "as it died; not all that led there can be read" : "where it happened");
    if (thread && thread->partner)
        finding_add_thread(finding, thread->partner, "its carrier");
    advise(diagnosis, finding, faulting, culprit);
}
