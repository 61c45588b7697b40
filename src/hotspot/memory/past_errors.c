#include "hotspot/memory/past_errors.h"

#include "base/cstring.h"
#include "hotspot/heap/object.h"
#include "hotspot/heap/vm_handles.h"
#include "hotspot/memory/unexported.h"
#include "hotspot/metadata/method_calls.h"
#include "hotspot/runtime/guess.h"
#include "target/symbols.h"

#include <stdio.h>

static const char ERROR_CLASS[] = "java/lang/OutOfMemoryError";

static const struct method *boot_method(struct vm *vm, const char *holder, const char *name, const char *descriptor) {
    struct klass *klass = klass_at(vm, klasses_find_boot(vm, holder));
    return klass ? method_described(vm, klass, name, descriptor) : NULL;
}

static bool read_counts(struct vm *vm, struct past_errors *out) {
    uint64_t others = symbols_find_private(vm->libjvm, "_ZN10Exceptions37_out_of_memory_error_java_heap_errorsE");
    uint64_t metaspace = symbols_find_private(vm->libjvm, "_ZN10Exceptions37_out_of_memory_error_metaspace_errorsE");
    uint64_t classes =
        symbols_find_private(vm->libjvm, "_ZN10Exceptions43_out_of_memory_error_class_metaspace_errorsE");
    if (!others || !metaspace || !classes)
        return false;
    out->for_metaspace = target_number(vm->target, metaspace, 4);
    out->for_class_space = target_number(vm->target, classes, 4);
    out->thrown = target_number(vm->target, others, 4) + out->for_metaspace + out->for_class_space;
    return true;
}

/* The JVM takes its spare errors out of an array, from the end. It makes them without a constructor. */
static bool read_spares(struct vm *vm, struct past_errors *out) {
    word_list handles = {0};
    bool is_found = false;
    vm_handles_internal(vm, &handles);
    VECTOR_EACH (handle, &handles) {
        const struct klass *klass = *handle % 8 ? NULL : object_klass(vm, *handle);
        if (!klass || !string_equals(klass->name, "[Ljava.lang.OutOfMemoryError;"))
            continue;
        struct java_array spares = object_as_array(vm, *handle);
        if (spares.length == SPARE_ERRORS) {
            is_found = true;
            out->has_used_spare |=
                !object_load(vm, spares.elements + (uint64_t)(SPARE_ERRORS - 1) * spares.element_size);
        }
    }
    VECTOR_FREE(&handles);
    return is_found;
}

/* The interpreter counts the calls, and compilers leave a constructor of a Throwable that is rarely called to it. */
static bool read_constructed(struct vm *vm, struct past_errors *out) {
    const struct method *constructor = boot_method(vm, ERROR_CLASS, "<init>", "(Ljava/lang/String;)V");
    uint64_t counters = constructor ? vm_get(vm, constructor->address, VM_METHOD_COUNTERS) : 0;
    uint64_t shift = vm_has(vm, VM_INVOCATION_COUNTER_COUNT_SHIFT) ? vm_constant(vm, VM_INVOCATION_COUNTER_COUNT_SHIFT)
                                                                   : INVOCATION_COUNT_SHIFT_IN_JDK8;
    if (counters)
        out->constructed =
            target_number(vm->target, counters + vm_offset(vm, VM_METHOD_INVOCATION_COUNTER), 4) >> shift % 32;
    return constructor;
}

/* A class is resolved in a constant pool when code first comes to use it. */
static bool has_refused_direct(struct vm *vm) {
    const struct method *method = boot_method(vm, "java/nio/Bits", "reserveMemory", NULL);
    const struct method_calls *calls = method ? method_calls_read(vm, method, snapshot_arena(vm)) : NULL;
    for (size_t i = 0; calls && i < calls->count; i++) {
        const struct klass *callee = calls->calls[i].callee.klass;
        if (callee && string_equals(callee->name, "java.lang.OutOfMemoryError"))
            return true;
    }
    return false;
}

static bool is_in_libjvm(struct vm *vm, uint64_t address, uint64_t end) {
    return address >= vm->libjvm->start && address < end;
}

/* The address of the log's length, if an object of libjvm's with the name of the log of exceptions is there. */
static uint64_t find_in_log(struct vm *vm, uint64_t log, uint64_t end) {
    static const char name[] = "Internal exceptions";
    if (log < PAGE_BYTES || log % 8 || is_in_libjvm(vm, log, end) || !is_in_libjvm(vm, vm_word(vm, log), end))
        return 0;
    for (uint64_t slot = log + 8; slot < log + EVENT_LOG_BYTES; slot += 8) {
        char text[sizeof name];
        if (is_in_libjvm(vm, vm_word(vm, slot), end) && target_read(vm->target, vm_word(vm, slot), text, sizeof text) &&
            !memcmp(text, name, sizeof name))
            return slot + (is_in_libjvm(vm, vm_word(vm, slot + 8), end) ? 16 : 8);
    }
    return 0;
}

static uint64_t find_log(struct vm *vm) {
    uint64_t start, end, variable = symbols_find_private(vm->libjvm, "_ZN6Events11_exceptionsE"), found = 0;
    module_find_data(vm->libjvm, &start, &end);
    if (variable)
        return find_in_log(vm, vm_word(vm, variable), end);
    for (uint64_t slot = start; slot < end && !found; slot += 8)
        found = find_in_log(vm, vm_word(vm, slot), end);
    return found;
}

/* A record has the message only of an error that was made anew. Of a spare one, the file that threw it tells. */
static void read_message(const char *record, char message[LONGEST_ERROR_MESSAGE]) {
    static const struct {
        const char *file, *message;
    } throwers[] = {{"/memAllocator.cpp", "Java heap space"},
                    {"/collectedHeap.inline.hpp", "Java heap space"},
                    {"/metaspace.cpp", "Metaspace"},
                    {"rrayKlass.cpp", "Requested array size exceeds VM limit"},
                    {"/klass.cpp", "Requested array size exceeds VM limit"}};
    const char *end = strstr(record, "> ("), *text = strstr(record, ": ");
    *message = '\0';
    if (text && (!end || text < end))
        snprintf(message, LONGEST_ERROR_MESSAGE, "%.*s", end ? (int)(end - text - 2) : LONGEST_ERROR_MESSAGE - 1,
                 text + 2);
    for (size_t i = 0; !*message && i < COUNT_OF(throwers); i++) {
        if (strstr(record, throwers[i].file))
            snprintf(message, LONGEST_ERROR_MESSAGE, "%s", throwers[i].message);
    }
}

static void add_record(struct vm *vm, uint64_t record, struct past_errors *out) {
    const char *text = target_string(vm->target, record + EVENT_TEXT, LONGEST_EVENT, snapshot_arena(vm));
    struct logged_error error;
    if (!text || !string_starts_with(text, "Exception <a 'java/lang/OutOfMemoryError'") ||
        !target_read(vm->target, record, &error.seconds, sizeof error.seconds))
        return;
    read_message(text, error.message);
    size_t i = 0;
    while (i < out->logged_count && !string_equals(out->logged[i].message, error.message))
        i++;
    if (*error.message && i < MOST_LOGGED_ERRORS &&
        (i == out->logged_count || error.seconds > out->logged[i].seconds)) {
        out->logged[i] = error;
        out->logged_count += i == out->logged_count;
    }
}

/* Records are found by their pointer to their own text, since their size changes with the release. */
static void read_log(struct vm *vm, struct past_errors *out) {
    uint64_t log = find_log(vm);
    uint64_t count = log ? MIN_OF(target_number(vm->target, log + EVENT_LOG_COUNT, 4), MOST_EVENTS) : 0;
    uint64_t record = count ? vm_word(vm, log + EVENT_LOG_RECORDS) : 0;
    for (uint64_t end = record + count * LONGEST_EVENT; count && record < end; record += 8) {
        if (vm_word(vm, record + EVENT_TEXT - 8) == record + EVENT_TEXT) {
            add_record(vm, record, out);
            count--;
        }
    }
}

void past_errors_read(struct vm *vm, struct past_errors *out) {
    *out = (struct past_errors){0};
    if (vm->salvage)
        return;
    struct guess guess;
    guess_begin(vm, &guess);
    bool is_counted = read_counts(vm, out);
    bool knows_spares = (is_counted && !out->thrown) || read_spares(vm, out);
    out->is_known = read_constructed(vm, out) && (is_counted || knows_spares);
    out->has_refused_direct = out->constructed && has_refused_direct(vm);
    if (out->thrown || out->has_used_spare || out->constructed)
        read_log(vm, out);
    guess_end(vm, &guess);
}

/* A method gets its counters when it is first run. */
bool past_errors_has_uncaught(struct vm *vm) {
    if (vm->salvage)
        return false;
    struct guess guess;
    guess_begin(vm, &guess);
    const struct method *method = boot_method(vm, "java/lang/Thread", "dispatchUncaughtException", NULL);
    bool has_run = method && vm_get(vm, method->address, VM_METHOD_COUNTERS);
    guess_end(vm, &guess);
    return has_run;
}
