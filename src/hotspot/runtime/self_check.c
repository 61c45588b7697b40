#include "hotspot/runtime/self_check.h"

#include "base/cstring.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/metadata/method_code.h"
#include "hotspot/threads/platform_thread.h"

enum {
    ATTEMPTS = 3,
    THREADS_WHILE_STARTING = 3, /* A JVM that has started has twice as many of its own. */
    LAST_LINE = 10000
};

static bool is_named(const struct klass *klass, const char *name) {
    return klass && string_equals(klass->name, name);
}

/* Its code is a few instructions on a few lines. A JDK may be built without line numbers. */
static bool has_sound_lines(struct vm *vm, const struct method *method) {
    struct line_table table = method_line_table(vm, method);
    while (line_table_next(&table)) {
        if (table.bci >= method->code_size || !table.line || table.line > LAST_LINE)
            return false;
    }
    return !method_record(method)->line_table || (table.line && !table.stream.is_broken);
}

static const char *check_metadata(struct vm *vm) {
    struct klass *object = klass_at(vm, vm->runtime.object_klass);
    if (!is_named(object, "java.lang.Object"))
        return "the name of java.lang.Object";
    const struct method *equals = method_named(vm, object, "equals");
    if (!equals || !string_equals(equals->signature, "(Ljava/lang/Object;)Z") || equals->parameter_slots != 2 ||
        equals->access & (ACC_STATIC | ACC_NATIVE))
        return "the method Object.equals";
    return has_sound_lines(vm, equals) ? NULL : "the line numbers of Object.equals";
}

static const char *check_thread(struct vm *vm, uint64_t address) {
    uint64_t thread = vm_get_object(vm, address, VM_THREAD_OBJECT);

    if (!klass_is_a(object_klass(vm, thread), "java.lang.Thread"))
        return "the class of the first thread";
    /* The VM sets it to 0 while the thread ends. */
    uint64_t back = object_get(vm, thread, "java.lang.Thread.eetop");
    return back && back != address ? "the fields of the first thread" : NULL;
}

static const char *check_objects(struct vm *vm) {
    word_list threads = {0};
    platform_threads_list_addresses(vm, &threads);
    uint64_t first_thread = threads.count > THREADS_WHILE_STARTING ? threads.items[0] : 0;
    VECTOR_FREE(&threads);
    if (!first_thread)
        return NULL; /* The JVM has not made its first objects yet. */
    struct klass *object = klass_at(vm, vm->runtime.object_klass),
                 *system = klass_at(vm, vm_static(vm, VM_SYSTEM_KLASS));
    if (object_mirrored_klass(vm, klass_mirror(vm, object)) != object)
        return "the Class object of java.lang.Object";
    uint64_t separator = klass_get_static(vm, system, "java.lang.System.lineSeparator");
    if (separator && (!object_string(vm, separator) || !is_named(object_klass(vm, separator), "java.lang.String")))
        return "the string System.lineSeparator";
    return check_thread(vm, first_thread);
}

static bool is_collecting(struct vm *vm) {
    target_forget_memory(vm->target);
    return vm_get(vm, collected_heap(vm), VM_HEAP_IS_COLLECTING);
}

static void refresh_collector(struct vm *vm) {
    if (vm->runtime.collector->refresh)
        vm->runtime.collector->refresh(vm);
}

const char *self_check(struct vm *vm) {
    refresh_collector(vm);
    const char *problem = check_metadata(vm);
    if (problem)
        return problem;
    /* A process runs meanwhile, so only what is wrong every time counts. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (is_collecting(vm))
            return NULL;
        refresh_collector(vm);
        if (!(problem = check_objects(vm)))
            return NULL;
    }
    return is_collecting(vm) ? NULL : problem;
}
