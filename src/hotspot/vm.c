#include "hotspot/vm.h"

#include "base/clock.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/code.h"
#include "hotspot/flags.h"
#include "hotspot/gc/collector.h"
#include "hotspot/salvage/salvage.h"
#include "hotspot/stage.h"
#include "target/ending.h"

#include <unistd.h>

enum {
    LONGEST_C_STRING = 4 << 20,
    SHORT_TEXT = 256,
    LONG_TEXT_IN_ANY_CORE = 32 << 20
};

static const double COLLECTION_WAIT_SECONDS = 3.0;

static const struct vmstructs_entry *require(struct vm *vm, const char *names) {
    const struct vmstructs_entry *entry = vmstructs_find(&vm->tables, names);
    if (!entry)
        warn_partial(vm->warnings, "this JVM does not describe %s; what depends on it is missing or may be wrong",
                     names);
    return entry;
}

uint64_t vm_constant(struct vm *vm, const char *names) {
    const struct vmstructs_entry *entry = require(vm, names);
    return entry ? entry->value : 0;
}

uint64_t vm_get(struct vm *vm, uint64_t base, const char *names) {
    const struct vmstructs_entry *entry = require(vm, names);
    return entry ? target_number(vm->target, base + entry->value, entry->width) : 0;
}

const char *vm_count_text(struct vm *vm, const char *text) {
    size_t length = text ? strlen(text) : 0;
    vm->long_text_bytes += length > SHORT_TEXT ? length : 0;
    return text;
}

bool vm_may_copy_text(struct vm *vm) {
    if (LIKELY(vm->long_text_bytes < LONG_TEXT_IN_ANY_CORE + vm->target->core_size / 8) || vm->target->is_live)
        return true;
    warn_partial(vm->warnings,
                 "%s leads to far more text than a core of its size should, so it is probably damaged; further names "
                 "are left out",
                 vm->target->name);
    return false;
}

const char *vm_c_string(struct vm *vm, uint64_t address) {
    if (!address || !vm_may_copy_text(vm))
        return NULL;
    return vm_count_text(vm, target_string(vm->target, address, LONGEST_C_STRING, &vm->arena));
}

static struct error *explain_no_hotspot(struct target *target) {
    if (module_named(target, "libj9vm"))
        return error_new(ERROR_UNSUPPORTED,
                         "%s runs OpenJ9, and jloupe reads only HotSpot; use OpenJ9's own jcmd, or jdmpview for a core",
                         target->name);
    if (stage_is_launcher(target))
        return stage_too_early(target);
    return error_new(ERROR_UNSUPPORTED, "%s is not a JVM: it has no libjvm.so loaded; `jloupe ps` lists the JVMs here",
                     target->name);
}

static struct error *read_version(struct vm *vm) {
    vm->version = vm_c_string(vm, vm_static(vm, "Abstract_VM_Version::_s_vm_release"));
    vm->build = vm_c_string(vm, vm_static(vm, "Abstract_VM_Version::_s_internal_vm_info_string"));
    /* Up to 8, HotSpot had version numbers of its own. */
    bool has_jdk_numbering = vm_has(vm, "Abstract_VM_Version::_vm_security_version");
    vm->release = has_jdk_numbering ? (int)vm_static(vm, "Abstract_VM_Version::_vm_major_version")
                                    : (int)vm_get(vm, vm_offset(vm, "JDK_Version::_current"), "JDK_Version::_major");
    if (!vm->version || !vm->build || !vm->release)
        return stage_too_early(vm->target);
    return NULL;
}

static struct error *read_tables_and_version(struct vm *vm) {
    TRY(vmstructs_read(&vm->tables, vm->libjvm));
    return read_version(vm);
}

static struct error *prepare_salvaged(struct vm *vm) {
    cpu_choose(vm);
    unexported_resolve(vm, &vm->unexported);
    return salvage_prepare(vm);
}

/*
 * A core whose variables make no sense is either damaged there or from a JVM that had not started. Only in the first
 * case does a salvage succeed; otherwise the error stands.
 */
static struct error *salvage_or_fail(struct vm *vm, struct error *error) {
    if (vm->target->is_live)
        return error;
    vm->flags.count = 0;
    vm->oops = (struct compression){0};
    struct error *failure = salvage_open(vm, true);
    if (!failure)
        failure = prepare_salvaged(vm);
    error_free(failure ? failure : error);
    return failure ? error : NULL;
}

static struct error *describe(struct vm *vm) {
    bool is_wiped = salvage_is_wiped(vm->libjvm);
    if (is_wiped || module_has_lost_data(vm->libjvm)) {
        TRY(salvage_open(vm, is_wiped));
        return prepare_salvaged(vm);
    }
    struct error *error = read_tables_and_version(vm);
    return error ? salvage_or_fail(vm, error) : NULL;
}

static struct error *open_libjvm(struct target *target, struct vm **out) {
    struct module *libjvm = module_named(target, "libjvm.so");
    if (!libjvm || module_named(target, "libj9vm") || (target->is_live && !module_is_loaded(libjvm)))
        return explain_no_hotspot(target);
    struct vm *vm = memory_allocate(1, sizeof *vm);
    vm->target = target;
    vm->libjvm = libjvm;
    vm->warnings = target->warnings;
    struct error *error = describe(vm);
    if (error)
        vm_close(vm);
    else
        *out = vm;
    return error;
}

struct error *vm_open(struct target *target, struct vm **out) {
    *out = NULL;
    struct warnings_mark mark = warnings_mark(target->warnings);
    struct error *error = open_libjvm(target, out);
    return error && target_has_ended(target) ? stage_ended(target, mark, error) : error;
}

static void read_object_format(struct vm *vm) {
    vm->oops = (struct compression){
        vm_flag_number(vm, "UseCompressedOops"),
        vm_static(vm, "CompressedOops::_base|CompressedOops::_narrow_oop._base|Universe::_narrow_oop._base"),
        vm_static(vm, "CompressedOops::_shift|CompressedOops::_narrow_oop._shift|Universe::_narrow_oop._shift") % 64,
    };
    vm->klasses = (struct compression){
        vm_flag_number(vm, "UseCompressedClassPointers"),
        vm_static(vm, "CompressedKlassPointers::_base|CompressedKlassPointers::_narrow_klass._base|"
                      "Universe::_narrow_klass._base"),
        vm_static(vm, "CompressedKlassPointers::_shift|CompressedKlassPointers::_narrow_klass._shift|"
                      "Universe::_narrow_klass._shift") %
            64,
    };
    if (vm_flag_number(vm, "UseCompactObjectHeaders"))
        vm->compact_klass_shift = vm_constant(vm, "markWord::klass_shift") % 64;
    vm_set_object_layout(vm);
}

void vm_set_object_layout(struct vm *vm) {
    vm->reference_size = vm->oops.is_on ? 4 : 8;
    vm->array_length_offset = vm->compact_klass_shift ? 8 : vm->klasses.is_on ? 12 : 16;
}

/* Each of these is set while the JVM starts, and for good. */
static bool has_started(struct vm *vm) {
    return vm->object_klass && collected_heap(vm) && vm_static(vm, "StubRoutines::_call_stub_return_address") &&
           vm_static(vm, "AbstractInterpreter::_code") && vm_static(vm, "CodeCache::_heaps|CodeCache::_heap") &&
           vm_static(vm, "java_lang_Class::_klass_offset") && vm_static(vm, "ClassLoaderDataGraph::_head") &&
           (!vm->target->is_live || !vm_has(vm, "Threads::_number_of_threads") ||
            vm_static(vm, "Threads::_number_of_threads"));
}

static struct error *read_settings(struct vm *vm) {
    cpu_choose(vm);
    vm->object_klass = vm_static(vm, "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]|"
                                     "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]");
    if (!has_started(vm))
        return stage_too_early(vm->target);
    target_forget_memory(vm->target); /* Some pages may have been read before it had. */
    unexported_resolve(vm, &vm->unexported);
    TRY(vm_flags_read(vm));
    read_object_format(vm);
    return collector_open(vm);
}

static struct error *prepare(struct vm *vm) {
    const char *name = vm->target->name;
    if (vm->release < 8)
        return error_new(ERROR_UNSUPPORTED, "%s runs JDK %d, and jloupe reads 8 and later; use that JDK's jstack -F",
                         name, vm->release);
    if (strstr(vm->build, " Zero VM"))
        return error_new(ERROR_UNSUPPORTED,
                         "%s runs the Zero VM, HotSpot's portable interpreter, whose frames jloupe cannot read; use "
                         "its own jcmd, or run the server VM",
                         name);
    struct error *error = vm->salvage ? NULL : read_settings(vm);
    if (error)
        TRY(salvage_or_fail(vm, error));
    cpu_warn_if_unverified(vm);
    stage_find_variables(vm);
    return NULL;
}

struct error *vm_prepare(struct vm *vm) {
    struct warnings_mark mark = warnings_mark(vm->warnings);
    struct error *error = prepare(vm);
    return target_has_ended(vm->target) ? stage_ended(vm->target, mark, error) : error;
}

static bool is_collecting(struct vm *vm) {
    return vm_get(vm, vm_static(vm, "Universe::_collectedHeap"), IS_COLLECTING);
}

/* Watches the running process, so that waiting costs it no pause. */
static void await_end_of_collection(struct vm *vm, double deadline) {
    while (vm->target->is_live && clock_seconds() < deadline) {
        target_forget_memory(vm->target);
        if (!is_collecting(vm))
            return;
        usleep(200);
    }
}

static void forget_decoded(struct vm *vm) {
    map_free(&vm->klass_by_address);
    map_free(&vm->method_by_address);
    map_free(&vm->location_by_key);
    map_free(&vm->field_by_literal);
    map_free(&vm->monitor_by_object);
    vm->monitors_are_indexed = vm->threads_are_settled = false;
    code_cache_close(vm);
}

struct error *vm_pause(struct vm *vm) {
    double deadline = clock_seconds() + (target_can_run(vm->target) ? COLLECTION_WAIT_SECONDS : 0);
    vm->before_pause = warnings_mark(vm->warnings);
    for (;;) {
        await_end_of_collection(vm, deadline);
        struct error *error = target_pause(vm->target);
        if (error)
            return target_has_ended(vm->target) ? stage_ended(vm->target, vm->before_pause, error) : error;
        vm->is_collecting = is_collecting(vm);
        if (!vm->is_collecting || !vm->target->is_live || clock_seconds() >= deadline)
            break;
        TRY(target_resume(vm->target));
    }
    vm->is_paused = true;
    stage_remark(vm);
    forget_decoded(vm); /* Classes and code may have been unloaded since. */
    code_cache_open(vm);
    if (vm->collector->refresh)
        vm->collector->refresh(vm);
    return NULL;
}

struct error *vm_resume(struct vm *vm) {
    bool was_killed = vm->is_paused && target_has_ended(vm->target);
    vm->is_paused = false;
    struct error *error = target_resume(vm->target);
    return was_killed ? stage_ended(vm->target, vm->before_pause, error) : error;
}

void vm_close(struct vm *vm) {
    if (!vm)
        return;
    forget_decoded(vm);
    vmstructs_free(&vm->tables);
    VECTOR_FREE(&vm->flags);
    arena_free(&vm->arena);
    free(vm);
}
