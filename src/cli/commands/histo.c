#include "analysis/heap/histogram.h"
#include "base/json.h"
#include "base/text.h"
#include "evidence/heap.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MOST_PAUSES = 5
};

struct count {
    struct heap_target target;
    struct census census;
    struct histogram histogram;
};

static void free_count(struct count *count) {
    histogram_free(&count->histogram);
    census_close(&count->census);
    close_heap(&count->target);
}

/*
 * Walking a process takes no longer than copying it. A thread caught in the middle of allocating spoils the walk, and
 * then it is simply done again. `*is_done` stays false if only a trace will do.
 */
static struct error *count_in_place(struct count *count, bool *is_done) {
    struct vm *vm = count->target.vm;
    for (int pauses = 1;; pauses++) {
        TRY(vm_pause(vm));
        count->target.heap = heap_open(vm);
        census_open(&count->census, count->target.heap, false, (struct root_options){0});
        *is_done = histogram_build(&count->census, &count->histogram);
        TRY(vm_resume(vm));
        if (*is_done && (!count->census.bytes_not_understood || vm->is_collecting || pauses == MOST_PAUSES))
            return NULL;
        histogram_free(&count->histogram);
        heap_close(count->target.heap);
        count->target.heap = NULL;
        if (!*is_done)
            return NULL;
        usleep(10000);
    }
}

static struct error *count_objects(struct invocation *invocation, const char *target_name, struct count *count) {
    bool only_live = option_value(invocation, "live"), is_done = false;
    TRY(open_vm(invocation, target_name, &count->target.vm));
    if (count->target.vm->target->is_live && !only_live && count->target.vm->collector->list_ranges)
        TRY(count_in_place(count, &is_done));
    if (!is_done) {
        TRY(open_heap_of(invocation, count->target.vm, &count->target));
        census_open(&count->census, count->target.heap, only_live, (struct root_options){.skip_untracked = true});
    }
    while (!is_done)
        is_done = histogram_build(&count->census, &count->histogram);
    census_warn(&count->census);
    return vm_check(count->target.vm);
}

static void print_text(struct output *output, const struct histogram *histogram, size_t limit, bool has_modules,
                       bool is_growth) {
    struct buffer *text = &output->text;
    const char *numbers = is_growth ? "%+13" PRId64 "  %+13" PRId64 : "%13" PRId64 "  %13" PRId64;
    buffer_printf(
        text, " num     #instances         #bytes  class name%s\n----------------------------------------------%s\n",
        has_modules ? " (module)" : "", has_modules ? "---------" : "");
    for (size_t i = 0; i < MIN_OF(histogram->rows.count, limit); i++) {
        const struct histogram_row *row = &histogram->rows.items[i];
        buffer_printf(text, "%4zu: ", i + 1);
        buffer_printf(text, numbers, row->instances, row->bytes);
        buffer_add_string(text, "  ");
        text_add_escaped(text, row->name);
        if (row->module) {
            buffer_add_string(text, " (");
            text_add_escaped(text, row->module);
            buffer_add_string(text, row->module_version ? "@" : "");
            text_add_escaped(text, row->module_version ? row->module_version : "");
            buffer_add_char(text, ')');
        }
        buffer_add_char(text, '\n');
    }
    buffer_add_string(text, "Total ");
    buffer_printf(text, numbers, histogram->instances, histogram->bytes);
    buffer_add_char(text, '\n');
}

static void print_json(struct output *output, const struct count *count, const struct histogram *histogram,
                       size_t limit, const char *earlier) {
    json_begin_document(output, "jloupe.histo");
    json_target(output, count->target.vm);
    json_string(output, "growth_since", earlier);
    json_coverage(output, &count->census);
    json_integer(output, "instances", histogram->instances);
    json_integer(output, "bytes", histogram->bytes);
    json_begin_array(output, "classes");
    for (size_t i = 0; i < MIN_OF(histogram->rows.count, limit); i++) {
        const struct histogram_row *row = &histogram->rows.items[i];
        json_begin_object(output, NULL);
        json_string(output, "name", row->name);
        json_string(output, "module", row->module);
        json_integer(output, "instances", row->instances);
        json_integer(output, "bytes", row->bytes);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_document(output, count->target.vm->warnings);
}

static struct error *run(struct invocation *invocation) {
    size_t limit = SIZE_MAX;
    TRY(option_number(invocation, "limit", 1, &limit));
    const char *other = option_value(invocation, "diff");
    struct count earlier = {0}, current = {0};
    struct histogram growth = {0};
    struct error *error = other ? count_objects(invocation, other, &earlier) : NULL;
    if (!error)
        error = count_objects(invocation, invocation->operands[0], &current);
    if (!error && other) {
        histogram_subtract(&current.histogram, &earlier.histogram, &growth);
        if (earlier.census.coverage != current.census.coverage)
            warn_remark(&invocation->warnings,
                        "only one of the two counts includes dead objects; compare them with --live");
    }
    const struct histogram *shown = other ? &growth : &current.histogram;
    if (!error && option_value(invocation, "json"))
        print_json(&invocation->output, &current, shown, limit, other);
    else if (!error)
        print_text(&invocation->output, shown, limit, current.target.vm->has.modules, other);
    histogram_free(&growth);
    free_count(&earlier);
    free_count(&current);
    return error;
}

const struct command histo_command = {
    .name = "histo",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Count objects and bytes by class",
    .examples = "  jloupe histo --live --limit 20 4242\n"
                "  jloupe histo --live --diff monday.core tuesday.core\n",
    .options =
        {
            {"live", NULL, "count only what a full collection would keep, without running one", 0},
            {"diff", "EARLIER", "show the growth since that other target", 0},
            {"limit", "N", "list only the N largest classes", 'n'},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
