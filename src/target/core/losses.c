/* Telling the user what a cut or damaged core lacks. */
#include "base/cstring.h"
#include "base/map.h"
#include "base/words.h"
#include "target/core/core.h"
#include "target/module.h"

#include <inttypes.h>

enum {
    MOST_NAMED_FILES = 8
};

static void begin_item(struct buffer *list) {
    buffer_add_string(list, list->length ? "; " : "");
}

static void name_file(struct buffer *list, size_t *named, const struct module *module) {
    buffer_printf(list, "%s%s", (*named)++ ? ", " : "memory of ", module->name);
}

/* Names libjvm.so first, then libraries and archives of classes. Locales and the like are only counted. */
static void add_files(struct target *target, struct buffer *list) {
    struct map seen = {0};
    size_t named = 0;
    struct module *libjvm = module_named(target, "libjvm.so");
    if (libjvm && module_has_lost_data(libjvm)) {
        name_file(list, &named, libjvm);
        map_put(&seen, libjvm->start, libjvm);
    }
    VECTOR_EACH (mapping, &target->mappings) {
        struct module *module = mapping->module;
        if (!module || !target_has_lost_between(target, mapping->start, mapping->end) || map_get(&seen, module->start))
            continue;
        bool matters = strstr(module->name, ".so") || string_ends_with(module->name, ".jsa");
        if (matters && named < MOST_NAMED_FILES)
            name_file(list, &named, module);
        map_put(&seen, module->start, module);
    }
    size_t rest = seen.count - named;
    if (rest)
        buffer_printf(list, named ? " and %zu more file%s" : "memory of %zu mapped file%s", rest, rest == 1 ? "" : "s");
    map_free(&seen);
}

static void add_stacks(struct target *target, struct buffer *list) {
    size_t count = 0;
    VECTOR_EACH (thread, &target->threads)
        count += target_has_lost(target, thread->registers.value[target->arch->sp_register]);
    if (count) {
        begin_item(list);
        buffer_printf(list, "the stacks of %zu of its %zu threads", count, target->threads.count);
    }
}

const char *core_remedy(const struct core *core) {
    if (core->is_broken_copy)
        return "copy it again, and check free disk space where it was written";
    return core->has_late_notes ? "check free disk space, or copy it again" : "check `ulimit -c` and free disk space";
}

static void warn_of_cut(struct target *target, const struct core *core) {
    struct buffer list = {0};
    add_files(target, &list);
    add_stacks(target, &list);
    if (core->lost.count) {
        begin_item(&list);
        buffer_printf(&list, "%zu memory segment%s from address 0x%" PRIx64 " on", core->lost.count,
                      core->lost.count == 1 ? "" : "s", core->lost.items[0].start);
    }
    if (core->has_lost_notes) {
        begin_item(&list);
        buffer_add_string(&list, target->threads.count ? "the end of its notes, which hold the threads' registers"
                                                       : "the registers of all its threads");
    }
    warn_partial(target->warnings, "%s is cut short by %" PRIu64 " bytes (lost: %s); %s", target->name,
                 core->missing_bytes, buffer_string(&list), core_remedy(core));
    buffer_free(&list);
}

static bool omits_shared_heap(const struct target *target) {
    bool has_one = false;
    VECTOR_EACH (mapping, &target->mappings) {
        if (!string_starts_with(mapping->path, "/memfd:java_heap"))
            continue;
        if (target_next_present(target, mapping->start) < mapping->end)
            return false;
        has_one = true;
    }
    return has_one;
}

void core_warn_of_losses(struct target *target, const struct core *core) {
    if (!core->lost.count && !core->unsound_segments && !core->has_lost_headers && omits_shared_heap(target))
        warn_partial(target->warnings,
                     "%s was written without shared memory, where ZGC has its heap; set bit 1 of "
                     "/proc/PID/coredump_filter, as the default 0x33 does",
                     target->name);
    core_warn_of_gaps(target, core);
    if (core->lost.count || core->has_lost_notes)
        warn_of_cut(target, core);
    if (core->has_damaged_notes && !core->has_lost_notes)
        warn_partial(target->warnings,
                     "the notes of %s are damaged; registers, mapped files or the signal may be missing", target->name);
    if (core->has_lost_headers)
        warn_partial(target->warnings, "%s ends inside its table of segments, so the memory of the rest is missing",
                     target->name);
    if (core->unsound_segments)
        warn_partial(target->warnings,
                     "%s is damaged: %zu of its segments overlap others or make no sense, and their memory is missing "
                     "or may be wrong",
                     target->name, core->unsound_segments);
}
