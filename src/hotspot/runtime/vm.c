#include "hotspot/runtime/vm.h"

#include "hotspot/arch/cpu.h"
#include "hotspot/code/code_cache.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/facts.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/runtime/runtime_log.h"
#include "hotspot/runtime/self_check.h"
#include "hotspot/runtime/stage.h"
#include "hotspot/salvage/salvage.h"
#include "target/ending.h"
#include "target/symbols.h"

enum {
    LONGEST_C_STRING = 4 << 20,
    SHORT_TEXT = 256,
    LONG_TEXT_IN_ANY_CORE = 32 << 20
};

uint64_t vm_get(struct vm *vm, uint64_t base, enum vm_entry entry) {
    const struct layout_entry *field = &vm->runtime.layout.entries[entry];
    uint64_t address = (field->is_static ? 0 : base) + vm_offset(vm, entry);
    /* After a gap, bases and counts are arbitrary. Zeros end every walk soon, and so the pause. */
    bool is_wanted = field->width && !(vm->runtime.layout.gap && vm->snapshot.is_paused);
    return LIKELY(is_wanted) ? target_number(vm->target, address, field->width) : 0;
}

struct error *vm_check(struct vm *vm) {
    if (!vm->runtime.layout.gap)
        return NULL;
    /* Whatever seemed damaged after the gap only followed from it. */
    warnings_go_back(vm->warnings, vm->runtime.before_gap);
    return error_new(ERROR_UNSUPPORTED,
                     "the JVM in %s lacks %s, without which the answer would be wrong; use a newer jloupe, or the "
                     "JDK's own %s",
                     vm->target->name, vm->runtime.layout.gap, vm->target->is_live ? "jcmd" : "jhsdb");
}

/* A gap explains whatever else has gone wrong. */
static struct error *prefer_gap(struct vm *vm, struct error *error) {
    return error_first(vm_check(vm), error);
}

const char *vm_count_text(struct vm *vm, const char *text) {
    size_t length = text ? strlen(text) : 0;
    vm->snapshot.long_text_bytes += length > SHORT_TEXT ? length : 0;
    return text;
}

bool vm_may_copy_text(struct vm *vm) {
    if (LIKELY(vm->snapshot.long_text_bytes < LONG_TEXT_IN_ANY_CORE + vm->target->core_size / 8) || vm->target->is_live)
        return true;
    warn_partial(vm->warnings,
                 "%s leads to far more text than a core of its size should, so it is probably damaged; further names "
                 "are left out",
                 vm->target->name);
    return false;
}

const char *vm_c_string_in(struct vm *vm, uint64_t address, struct arena *arena) {
    if (!address || !vm_may_copy_text(vm))
        return NULL;
    return vm_count_text(vm, target_string(vm->target, address, LONGEST_C_STRING, arena));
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
    vm->runtime.version = vm_c_string_in(vm, vm_static(vm, VM_VERSION_TEXT), runtime_arena(vm));
    vm->runtime.build = vm_c_string_in(vm, vm_static(vm, VM_VERSION_BUILD), runtime_arena(vm));
    /* Up to 8, HotSpot had version numbers of its own. */
    vm->runtime.release = vm_has(vm, VM_VERSION_SECURITY)
                              ? (int)vm_static(vm, VM_VERSION_MAJOR)
                              : (int)vm_get(vm, vm_offset(vm, VM_JDK_VERSION_CURRENT), VM_JDK_VERSION_MAJOR);
    if (!vm->runtime.version || !vm->runtime.build || !vm->runtime.release)
        return stage_too_early(vm->target);
    layout_find_capabilities(vm);
    return NULL;
}

static struct error *read_tables_and_version(struct vm *vm) {
    enum load_stage stage = stage_of_loading(vm->target);
    /* A library without the tables will not get them by waiting. */
    if (stage == LOAD_HAS_NO_JVM_YET && symbols_find_exported(vm->libjvm, "gHotSpotVMStructs"))
        return stage_too_early(vm->target);
    TRY(layout_read(vm));
    struct error *error = read_version(vm);
    if (stage == LOAD_IS_OVER)
        return prefer_gap(vm, error);
    layout_require_essentials(vm);
    if (!vm->runtime.layout.gap)
        return error;
    warnings_go_back(vm->warnings, vm->runtime.before_gap);
    return error_first(stage_too_early(vm->target), error);
}

static struct error *prepare_salvaged(struct vm *vm) {
    layout_find_capabilities(vm);
    layout_require_essentials(vm);
    TRY(vm_check(vm));
    cpu_choose(vm);
    unexported_resolve(vm, &vm->runtime.unexported);
    return prefer_gap(vm, salvage_prepare(vm));
}

/*
 * A core whose variables make no sense is either damaged there or from a JVM that had not started. Only in the first
 * case does a salvage succeed; otherwise the error stands.
 */
static struct error *salvage_or_fail(struct vm *vm, struct error *error) {
    if (vm->target->is_live)
        return error;
    vm_flags_clear(vm);
    vm->runtime.oops = (struct compression){0};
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

struct vm *vm_new(void) {
    struct vm *vm = memory_allocate(1, sizeof *vm);
    vm->runtime.memory = shared_arena_new(NULL);
    metadata_cache_renew(&vm->metadata, vm->runtime.memory);
    snapshot_begin(&vm->snapshot, &vm->metadata);
    return vm;
}

static struct error *open_libjvm(struct target *target, struct vm **out) {
    struct module *libjvm = module_named(target, "libjvm.so");
    if (!libjvm || module_named(target, "libj9vm") || (target->is_live && !module_is_loaded(libjvm)))
        return explain_no_hotspot(target);
    struct vm *vm = vm_new();
    libjvm->is_pinned = true;
    vm->target = target;
    vm->libjvm = libjvm;
    vm->warnings = target->warnings;
    struct error *error = describe(vm);
    runtime_log_tables(vm);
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
    vm->runtime.oops = (struct compression){
        vm_flag_number(vm, XX_USE_COMPRESSED_OOPS),
        vm_static(vm, VM_NARROW_OOP_BASE),
        vm_static(vm, VM_NARROW_OOP_SHIFT) % 64,
    };
    vm->runtime.klasses = (struct compression){
        vm_flag_number(vm, XX_USE_COMPRESSED_CLASS_POINTERS),
        vm_static(vm, VM_NARROW_KLASS_BASE),
        vm_static(vm, VM_NARROW_KLASS_SHIFT) % 64,
    };
    if (vm_flag_number(vm, XX_USE_COMPACT_OBJECT_HEADERS))
        vm->runtime.compact_klass_shift = vm_constant(vm, VM_MARK_KLASS_SHIFT) % 64;
    vm_set_object_layout(vm);
}

void vm_set_object_layout(struct vm *vm) {
    vm->runtime.reference_size = vm->runtime.oops.is_on ? 4 : 8;
    vm->runtime.array_length_offset = vm->runtime.compact_klass_shift ? 8 : vm->runtime.klasses.is_on ? 12 : 16;
}

/* Each of these is set while the JVM starts, and for good. */
static bool has_started(struct vm *vm) {
    return vm->runtime.object_klass && collected_heap(vm) && vm_static(vm, VM_CALL_STUB_RETURN) &&
           vm_static(vm, VM_INTERPRETER_CODE) &&
           vm_static(vm, vm_has(vm, VM_CODE_CACHE_HEAPS) ? VM_CODE_CACHE_HEAPS : VM_CODE_CACHE_HEAP) &&
           vm_static(vm, VM_MIRROR_KLASS_OFFSET) && vm_static(vm, VM_FIRST_LOADER_DATA) &&
           (!vm->target->is_live || !vm_has(vm, VM_THREAD_COUNT) || vm_static(vm, VM_THREAD_COUNT));
}

static struct error *read_settings(struct vm *vm) {
    layout_require_essentials(vm);
    TRY(vm_check(vm));
    cpu_choose(vm);
    vm->runtime.object_klass = vm_static(vm, VM_OBJECT_KLASS);
    if (!has_started(vm))
        return stage_too_early(vm->target);
    target_forget_memory(vm->target); /* Some pages may have been read before it had. */
    unexported_resolve(vm, &vm->runtime.unexported);
    TRY(vm_flags_read(vm));
    read_object_format(vm);
    return collector_open(vm);
}

/* A salvage has found everything by its content.  */
static struct error *check_unknown_layout(struct vm *vm) {
    if (vm->runtime.has.known_layout || vm->salvage)
        return NULL;
    struct warnings_mark mark = warnings_mark(vm->warnings);
    const char *problem = self_check(vm);
    TRY(vm_check(vm));
    warnings_go_back(vm->warnings, mark); /* They are of a process that was running. */
    if (!problem)
        return NULL;
    return error_new(ERROR_UNSUPPORTED,
                     "%s runs JDK %d, whose layout jloupe does not understand: %s cannot be read; use a newer jloupe, "
                     "or the JDK's own %s",
                     vm->target->name, vm->runtime.release, problem, vm->target->is_live ? "jcmd" : "jhsdb");
}

static struct error *prepare(struct vm *vm) {
    const char *name = vm->target->name;
    if (vm->runtime.release < 8)
        return error_new(ERROR_UNSUPPORTED, "%s runs JDK %d, and jloupe reads 8 and later; use that JDK's jstack -F",
                         name, vm->runtime.release);
    if (strstr(vm->runtime.build, " Zero VM"))
        return error_new(ERROR_UNSUPPORTED,
                         "%s runs the Zero VM, HotSpot's portable interpreter, whose frames jloupe cannot read; use "
                         "its own jcmd, or run the server VM",
                         name);
    struct error *error = vm->salvage ? NULL : prefer_gap(vm, read_settings(vm));
    if (error)
        TRY(salvage_or_fail(vm, error));
    stage_find_variables(vm);
    runtime_log_settings(vm);
    TRY(check_unknown_layout(vm));
    cpu_warn_if_unverified(vm);
    vm_describe(vm);
    /* A salvage decodes with settings that are half known, and the self-check while the process runs. */
    snapshot_close(&vm->snapshot);
    metadata_cache_renew(&vm->metadata, vm->runtime.memory);
    snapshot_begin(&vm->snapshot, &vm->metadata);
    return NULL;
}

struct error *vm_prepare(struct vm *vm) {
    struct warnings_mark mark = warnings_mark(vm->warnings);
    struct error *error = prepare(vm);
    return target_has_ended(vm->target) ? stage_ended(vm->target, mark, error) : error;
}

void vm_close(struct vm *vm) {
    if (!vm)
        return;
    code_cache_close(vm);
    snapshot_close(&vm->snapshot);
    metadata_cache_close(&vm->metadata);
    VECTOR_FREE(&vm->runtime.flags);
    shared_arena_release(&vm->runtime.memory);
    free(vm);
}
