#include "hotspot/runtime/runtime_log.h"

#include "base/log.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"

#include <inttypes.h>

static void log_names(const char *label, struct buffer *names) {
    LOG("%s:%s", label, names->length ? buffer_string(names) : " none");
    buffer_free(names);
}

static void log_capabilities(const struct vm *vm) {
    struct buffer names = {0};
#define CAPABILITY(name, ...) buffer_add_string(&names, vm->runtime.has.name ? " " #name : "");
#include "hotspot/runtime/rows/capabilities.def"
    log_names("capabilities", &names);
}

static void log_absent_entries(const struct vm *vm, bool is_expected) {
    struct buffer names = {0};
    for (size_t entry = NO_ENTRY + 1; entry < ENTRY_COUNT; entry++) {
        if (!vm->runtime.layout.entries[entry].width && layout_is_in(vm, entry_rows[entry].releases) == is_expected)
            buffer_printf(&names, " %s", entry_rows[entry].names);
    }
    log_names(is_expected ? "absent rows that this release should have" : "absent rows of other releases", &names);
}

void runtime_log_tables(const struct vm *vm) {
    if (!log_is_on())
        return;
    const struct target *target = vm->target;
    LOG("target: %s on %s, with %zu mappings; libjvm: %s at %#" PRIx64 ", read from %s", target->name,
        target->arch->name, target->mappings.count, vm->libjvm->path, vm->libjvm->start,
        vm->libjvm->file_state == MODULE_FILE_MATCHES ? vm->libjvm->file_path : "memory");
    LOG("release %d: %s", vm->runtime.release, vm->runtime.build ? vm->runtime.build : "unknown");
    log_capabilities(vm);
    log_absent_entries(vm, true);
    log_absent_entries(vm, false);
}

static void log_compression(const char *what, struct compression compression) {
    if (compression.is_on)
        LOG("%s: compressed, with base %#" PRIx64 " and shift %u", what, compression.base, compression.shift);
    else
        LOG("%s: 64 bits", what);
}

void runtime_log_settings(const struct vm *vm) {
    if (!log_is_on())
        return;
    const struct runtime *runtime = &vm->runtime;
    LOG("collector: %s; headers: %s; private symbols: %s", runtime->collector->name,
        runtime->compact_klass_shift ? "compact" : "ordinary", runtime->init_completed ? "found" : "none");
    log_compression("references", runtime->oops);
    log_compression("class pointers", runtime->klasses);
    struct buffer names = {0};
    for (size_t flag = NO_FLAG + 1; flag < XX_FLAG_COUNT; flag++) {
        if (!vm_has_flag(vm, flag))
            buffer_printf(&names, " %s", flag_rows[flag].name);
    }
    log_names("absent flags", &names);
}
