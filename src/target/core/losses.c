/* Telling the user what a cut or damaged core lacks. */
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

static void add_files(struct target *target, const struct core *core, struct buffer *list) {
    struct map named = {0};
    VECTOR_EACH (mapping, &target->mappings) {
        const struct core_segment *lost = VECTOR_FLOOR(&core->lost, mapping->end - 1);
        if (!mapping->module || !lost || lost->end <= mapping->start || map_get(&named, mapping->module->start))
            continue;
        if (named.count < MOST_NAMED_FILES)
            buffer_printf(list, "%s%s", named.count ? ", " : "memory of ", mapping->module->name);
        map_put(&named, mapping->module->start, mapping);
    }
    if (named.count > MOST_NAMED_FILES)
        buffer_printf(list, " and %zu more files", named.count - MOST_NAMED_FILES);
    map_free(&named);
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

static void warn_of_cut(struct target *target, const struct core *core) {
    struct buffer list = {0};
    add_files(target, core, &list);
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
    warn_partial(target->warnings,
                 "%s is cut short by %" PRIu64 " bytes (lost: %s); check `ulimit -c` and free disk space", target->name,
                 core->missing_bytes, buffer_string(&list));
    buffer_free(&list);
}

void core_warn_of_losses(struct target *target, const struct core *core) {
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
