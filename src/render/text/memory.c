#include "render/memory.h"

#include "analysis/phrases.h"
#include "base/text.h"
#include "render/suspects.h"

#include <inttypes.h>

enum {
    LEAST_LISTED_BYTES = 1 << 20 /* Of a file, and of a holder whose path is shown. */
};

struct page {
    struct output *output;
    struct buffer *text;
    struct arena arena;
    const struct memory_overview *overview;
    size_t limit;
};

static void print_heading(struct page *page, const char *first, const char *second, const char *third,
                          const char *subject) {
    buffer_add_char(page->text, '\n');
    output_style(page->output, STYLE_HEADING);
    buffer_printf(page->text, "%11s %11s %11s  %s", first, second, third, subject);
    output_style(page->output, STYLE_PLAIN);
    buffer_add_char(page->text, '\n');
}

/* `note` may be NULL. */
static void print_row(struct page *page, const char *first, const char *second, const char *third, const char *subject,
                      const char *note) {
    buffer_printf(page->text, "%11s %11s %11s  %s", first, second, third, subject);
    if (note)
        buffer_printf(page->text, " (%s)", note);
    buffer_add_char(page->text, '\n');
}

static const char *size_cell(struct page *page, uint64_t bytes, bool is_estimate) {
    return arena_printf(&page->arena, "%s%s", is_estimate ? "~" : "", phrase_size(&page->arena, bytes));
}

static const char *change_cell(struct page *page, int64_t bytes) {
    return bytes ? arena_printf(&page->arena, "%c%s", bytes < 0 ? '-' : '+', phrase_size(&page->arena, llabs(bytes)))
                 : "";
}

static const char *share_cell(struct page *page, uint64_t part, uint64_t whole) {
    return arena_printf(&page->arena, "%.1f%%", 100.0 * (double)part / (double)MAX_OF(whole, 1));
}

static const char *count_cell(struct page *page, uint64_t count) {
    return arena_printf(&page->arena, "%" PRIu64, count);
}

static void print_answer(struct page *page, const char *const *sentences, size_t count) {
    for (size_t i = 0; i < count; i++) {
        output_style(page->output, i ? STYLE_PLAIN : STYLE_HEADING);
        buffer_add_string(page->text, sentences[i]);
        output_style(page->output, STYLE_PLAIN);
        buffer_add_char(page->text, '\n');
    }
}

static void print_remarks(struct page *page) {
    const struct memory_overview *overview = page->overview;
    if (overview->is_estimate)
        buffer_add_string(page->text, "This file does not record what was resident, as a capture does. The estimates "
                                      "(~) count pages that hold data.\n");
    if (overview->repeated_bytes)
        buffer_printf(page->text, "ps and top show %s more, because ZGC maps the same pages up to three times.\n",
                      size_cell(page, overview->repeated_bytes, false));
    if (overview->swapped_bytes)
        buffer_printf(page->text, "A further %s is in swap.\n", size_cell(page, overview->swapped_bytes, false));
}

static void print_uses(struct page *page) {
    const struct memory_overview *overview = page->overview;
    print_heading(page, "Resident", "Share", "Allocated", "Use");
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        const struct use_row *row = &overview->uses[use];
        if (!row->resident && !row->size && use != USE_UNEXPLAINED && (row->is_checked || !overview->has_account))
            continue;
        bool is_guess = row->is_estimate && !overview->is_estimate;
        print_row(page, row->is_checked ? size_cell(page, row->resident, row->is_estimate) : "not checked",
                  row->is_checked ? share_cell(page, row->resident, overview->resident) : "",
                  row->size ? size_cell(page, row->size, is_guess) : "",
                  use == USE_UNEXPLAINED && !overview->has_account ? "All else" : described_uses[use].label, row->note);
    }
    if (overview->has_account)
        print_row(page, size_cell(page, overview->resident, overview->is_estimate), "100.0%", "", "In all", NULL);
    print_remarks(page);
}

static void print_amount(struct page *page, const struct owner_group *group, struct owned_amount amount,
                         const char *state) {
    if (amount.objects)
        print_row(page, "", count_cell(page, amount.objects), size_cell(page, amount.bytes, group->is_estimate), state,
                  NULL);
}

static void print_owner_group(struct page *page, enum owner_kind kind) {
    const struct memory_overview *overview = page->overview;
    const struct owner_group *group = &overview->owners[kind];
    bool is_checked = overview->uses[described_owners[kind].use].is_checked;
    print_row(page, is_checked ? size_cell(page, group->resident, group->is_estimate || overview->is_estimate) : "",
              count_cell(page, group->objects), size_cell(page, group->bytes, group->is_estimate),
              arena_printf(&page->arena, "%ss", described_owners[kind].noun), group->note);
    struct owned_amount rest = {group->holders.objects, group->holders.bytes};
    for (size_t i = 0; i < MIN_OF(group->holders.all.count, page->limit); i++) {
        const struct holder *holder = &group->holders.all.items[i];
        print_amount(page, group, (struct owned_amount){holder->objects, holder->bytes},
                     arena_printf(&page->arena, "  held by %s",
                                  holder->bytes < LEAST_LISTED_BYTES ? holder->name : holder->path));
        rest.objects -= holder->objects;
        rest.bytes -= holder->bytes;
    }
    print_amount(page, group, rest, "  held by others");
    print_amount(page, group, group->soft, "  held only softly, so they go when the heap runs short");
    print_amount(page, group, group->garbage, "  garbage, which only awaits a collection");
}

static void print_owners(struct page *page) {
    bool is_printed[OWNER_KINDS] = {0};
    for (size_t printed = 0;; printed++) {
        enum owner_kind largest = OWNER_KINDS;
        uint64_t most = 0;
        for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++) {
            if (!is_printed[kind] && page->overview->owners[kind].bytes > most) {
                most = page->overview->owners[kind].bytes;
                largest = kind;
            }
        }
        if (largest == OWNER_KINDS)
            return;
        if (!printed)
            print_heading(page, "Resident", "Objects", "Allocated", "Native memory by owner");
        print_owner_group(page, largest);
        is_printed[largest] = true;
    }
}

static void print_loaders(struct page *page) {
    const struct memory_overview *overview = page->overview;
    if (overview->loaders.count)
        print_heading(page, "Used", "Classes", "Allocated", "Metaspace by loader");
    for (size_t i = 0; i < MIN_OF(overview->loaders.count, page->limit); i++) {
        const struct loader_group *group = &overview->loaders.items[i];
        print_row(page, size_cell(page, group->used, false), count_cell(page, group->classes),
                  size_cell(page, group->committed, false), group->summary, NULL);
    }
}

static void print_files(struct page *page) {
    const struct memory_overview *overview = page->overview;
    for (size_t i = 0;
         i < MIN_OF(overview->files.count, page->limit) && overview->files.items[i].resident >= LEAST_LISTED_BYTES;
         i++) {
        const struct resident_file *file = &overview->files.items[i];
        struct buffer path = {0};
        text_add_escaped(&path, file->path);
        if (!i)
            print_heading(page, "Resident", "Share", "Mapped", "File");
        print_row(page, size_cell(page, file->resident, false), share_cell(page, file->resident, overview->resident),
                  size_cell(page, file->mapped, false), buffer_string(&path), NULL);
        buffer_free(&path);
    }
}

static void print_limits(struct page *page) {
    print_heading(page, "Used", "Share", "Limit", "Of");
    for (enum limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
        const struct limit_row *row = &page->overview->limits[kind];
        if (!row->applies)
            continue;
        bool is_used = row->used != LIMIT_UNKNOWN, is_set = limit_is_set(row->limit);
        const char *note = described_limits[kind].setting;
        if (is_used && row->held < row->used - row->used / 10)
            note = arena_printf(&page->arena, "%s; %s after a collection", note, size_cell(page, row->held, false));
        const char *lacking = row->limit == LIMIT_NONE ? "none" : "not checked";
        output_style(page->output, row->is_reached ? STYLE_ALARM : STYLE_PLAIN);
        print_row(page, is_used ? size_cell(page, row->used, false) : "",
                  is_used && is_set ? share_cell(page, row->used, row->limit) : "",
                  is_set ? size_cell(page, row->limit, false) : lacking, described_limits[kind].label, note);
        output_style(page->output, STYLE_PLAIN);
    }
}

static void print_growth(struct page *page, const struct memory_growth *growth) {
    const struct memory_overview *overview = page->overview;
    print_answer(page, growth->answer.items, growth->answer.count);
    print_heading(page, "Resident", "Now", "Allocated", "Growth by use");
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        const struct use_growth *row = &growth->uses[use];
        if (row->resident || row->size)
            print_row(page, change_cell(page, row->resident),
                      row->has_resident ? size_cell(page, overview->uses[use].resident, overview->uses[use].is_estimate)
                                        : "not checked",
                      change_cell(page, row->size), described_uses[use].label, NULL);
    }
    if (growth->has_resident)
        print_row(page, change_cell(page, growth->resident), size_cell(page, overview->resident, overview->is_estimate),
                  "", "In all", NULL);
    if (growth->native.count)
        print_heading(page, "Allocated", "Now", "Objects", "Growth outside the heap by holder");
    for (size_t i = 0; i < MIN_OF(growth->native.count, page->limit); i++) {
        const struct native_growth *row = &growth->native.items[i];
        print_row(page, change_cell(page, row->bytes), size_cell(page, row->bytes_now, false),
                  arena_printf(&page->arena, "%+" PRId64, row->objects), row->description, NULL);
    }
    buffer_add_char(page->text, '\n');
    heap_growth_print_text(page->output, &growth->heap);
}

void memory_print_text(struct output *output, const struct memory_view *view) {
    struct page page = {.output = output, .text = &output->text, .overview = view->overview, .limit = view->limit};
    if (view->growth) {
        print_growth(&page, view->growth);
        print_limits(&page);
    } else {
        print_answer(&page, view->overview->answer.items, view->overview->answer.count);
        print_uses(&page);
        print_limits(&page);
        print_owners(&page);
        print_loaders(&page);
        print_files(&page);
        buffer_add_char(page.text, '\n');
        heap_findings_print_text(output, &view->overview->heap);
    }
    arena_free(&page.arena);
}
