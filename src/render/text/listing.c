#include "render/listing.h"

#include "analysis/phrases.h"
#include "analysis/wording.h"
#include "base/text.h"

#include <inttypes.h>

enum {
    WIDEST_COLUMN = 60 /* A longer cell pushes the rest of its line aside. */
};

/* The heading, and then each row. */
struct table {
    struct arena arena;
    struct buffer text; /* Of the cell that is being made. */
    VECTOR(const char *) cells;
    size_t columns, numeric_columns;
};

static void end_cell(struct table *table) {
    VECTOR_PUSH(&table->cells, arena_copy_string(&table->arena, buffer_string(&table->text)));
    table->text.length = 0;
}

static void add_heading(struct table *table, const char *text) {
    text_add_escaped(&table->text, text);
    end_cell(table);
}

static void add_sum(struct buffer *text, struct listed_sum sum) {
    if (sum.is_real)
        buffer_printf(text, "%.15g", sum.real);
    else
        buffer_add_decimal(text, sum.whole);
}

static bool shows_addresses(const struct listing *listing) {
    return !listing->key_count || listing->value_count;
}

/* A value that is printed whole tells its class by itself. */
static bool shows_classes(const struct listing *listing) {
    bool differ = false;
    VECTOR_EACH (row, &listing->rows)
        differ |= row->instance.shape->klass != listing->rows.items[0].instance.shape->klass;
    return differ && listing->value_count && strcmp(listing->value_sources[0], "this") != 0;
}

static void add_headings(struct table *table, const struct listing *listing, bool has_classes) {
    if (listing->key_count)
        add_heading(table, "Instances");
    add_heading(table, "Retained");
    add_heading(table, "Shallow");
    if (listing->sum_source)
        add_heading(table, listing->key_count ? "Sum" : listing->sum_source);
    table->numeric_columns = table->cells.count;
    for (size_t i = 0; i < listing->key_count; i++)
        add_heading(table, listing->key_sources[i]);
    if (shows_addresses(listing))
        add_heading(table, listing->key_count ? "Largest" : "Address");
    if (has_classes)
        add_heading(table, "Class");
    for (size_t i = 0; i < listing->value_count; i++)
        add_heading(table, listing->value_sources[i]);
    table->columns = table->cells.count;
}

static void add_row(struct table *table, const struct listing *listing, const struct listed_row *row,
                    bool has_classes) {
    const struct instance_totals *totals = &row->totals;
    if (listing->key_count)
        VECTOR_PUSH(&table->cells, arena_printf(&table->arena, "%" PRIu64, totals->count));
    VECTOR_PUSH(&table->cells, totals->retained_bytes ? phrase_size(&table->arena, totals->retained_bytes) : "-");
    VECTOR_PUSH(&table->cells, phrase_size(&table->arena, totals->own_bytes));
    if (listing->sum_source) {
        add_sum(&table->text, row->sum);
        end_cell(table);
    }
    for (size_t i = 0; i < listing->key_count; i++)
        VECTOR_PUSH(&table->cells, row->keys[i].shown.text);
    if (shows_addresses(listing))
        VECTOR_PUSH(&table->cells, arena_printf(&table->arena, "0x%" PRIx64, row->instance.address));
    if (has_classes) {
        add_class_name(&table->text, row->instance.shape->klass->name, -1);
        end_cell(table);
    }
    for (size_t i = 0; i < listing->value_count; i++)
        VECTOR_PUSH(&table->cells, row->values[i].shown.text);
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_table(struct output *output, struct table *table) {
    int *widths = arena_allocate(&table->arena, table->columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        int width = width_of(table->cells.items[i]), *widest = &widths[i % table->columns];
        *widest = width <= WIDEST_COLUMN ? MAX_OF(*widest, width) : *widest;
    }
    output_style(output, STYLE_HEADING);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t column = i % table->columns;
        const char *cell = table->cells.items[i];
        int padding = MAX_OF(widths[column] - width_of(cell), 0);
        bool is_numeric = column < table->numeric_columns, is_last = column == table->columns - 1;
        buffer_printf(&output->text, "%*s%s%*s", is_numeric ? padding : 0, "", cell,
                      is_last ? 0 : 2 + (is_numeric ? 0 : padding), "");
        if (i == table->columns - 1)
            output_style(output, STYLE_PLAIN);
        if (is_last)
            buffer_add_char(&output->text, '\n');
        output_flush_if_full(output);
    }
    buffer_add_char(&output->text, '\n');
}

static void print_summary(struct buffer *text, struct arena *arena, const struct listing *listing) {
    static const char *const nouns[] = {
        [COVERS_ALL] = "instance", [COVERS_REACHABLE] = "reachable instance", [COVERS_LIVE] = "live instance"};
    const struct instance_totals *matches = &listing->matches;
    if (listing->instances)
        buffer_printf(text, "%s of ", phrase_count(arena, listing->instances, nouns[listing->coverage]));
    else
        buffer_printf(text, "No %s of ", nouns[listing->coverage]);
    add_class_name(text, listing->class_name, -1);
    if (!listing->instances) {
        buffer_printf(text, ".%s\n", listing->coverage == COVERS_LIVE ? " --all includes the dead ones." : "");
        return;
    }
    if (listing->has_condition)
        buffer_printf(text, ". The condition holds for %s",
                      matches->count ? phrase_count(arena, matches->count, "instance") : "none");
    if (listing->groups)
        buffer_printf(text, " in %s", phrase_count(arena, listing->groups, "group"));
    if (matches->count)
        buffer_printf(text, ": %s retained, %s shallow", phrase_size(arena, matches->retained_bytes),
                      phrase_size(arena, matches->own_bytes));
    if (matches->count && listing->sum_source) {
        buffer_add_string(text, ", sum ");
        add_sum(text, listing->sum);
    }
    buffer_add_string(text, ".\n");
    if (matches->not_strongly_reachable)
        buffer_printf(text, "Not strongly reachable, and so without a retained size: %s.\n",
                      phrase_count(arena, matches->not_strongly_reachable, "instance"));
    if (listing->rows.count < (listing->key_count ? listing->groups : matches->count))
        buffer_printf(text, "The list ends after %s; --limit shows more.\n",
                      phrase_count(arena, listing->rows.count, "row"));
}

void listing_print_text(struct output *output, const struct listing *listing) {
    struct table table = {0};
    bool has_classes = shows_classes(listing);
    add_headings(&table, listing, has_classes);
    VECTOR_EACH (row, &listing->rows)
        add_row(&table, listing, row, has_classes);
    if (listing->rows.count)
        print_table(output, &table);
    print_summary(&output->text, &table.arena, listing);
    VECTOR_FREE(&table.cells);
    buffer_free(&table.text);
    arena_free(&table.arena);
}
