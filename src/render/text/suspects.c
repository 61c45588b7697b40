#include "render/suspects.h"
#include "analysis/phrases.h"

enum {
    SIZE_COLUMN = 11,
    MOST_GROWN = 10,
    MOST_SHRUNK = 3
};

static void print_heading(struct output *output, const char *title) {
    output_style(output, STYLE_HEADING);
    buffer_add_string(&output->text, title);
    output_style(output, STYLE_PLAIN);
    buffer_add_char(&output->text, '\n');
}

static void print_detail(struct buffer *text, const char *detail) {
    buffer_printf(text, "%*s  %s\n", SIZE_COLUMN, "", detail);
}

static void print_suspect(struct buffer *text, struct arena *arena, const struct heap_findings *findings,
                          const struct leak_suspect *suspect, bool shows_paths) {
    buffer_printf(text, "%*s  %s (%.0f%%)\n", SIZE_COLUMN, phrase_size(arena, suspect->bytes), suspect->summary,
                  100.0 * (double)suspect->bytes / (double)MAX_OF(findings->bytes, 1));
    if (!shows_paths)
        return;
    VECTOR_EACH (holder, &suspect->holders) {
        if (suspect->holders.count == 1)
            print_detail(text, holder->path);
        else if (suspect->kind == SUSPECT_LOADERS)
            print_detail(text, arena_printf(arena, "%s by %s: %s", phrase_number(arena, holder->objects), holder->name,
                                            holder->path));
        else
            print_detail(text, arena_printf(arena, "%s: %s", phrase_size(arena, holder->bytes), holder->path));
    }
    if (suspect->holders_left_out)
        print_detail(text,
                     arena_printf(arena, "and %s", phrase_count(arena, suspect->holders_left_out, "more holder")));
    VECTOR_EACH (sharer, &suspect->sharers)
        print_detail(text, arena_printf(arena, "About %s of it is also held by %s: %s",
                                        phrase_size(arena, sharer->bytes), sharer->name, sharer->path));
}

static void print_waste(struct output *output, struct arena *arena, const struct heap_findings *findings) {
    struct buffer *text = &output->text;
    bool has_heading = false;
    for (enum waste_kind kind = 0; kind < WASTE_KINDS; kind++) {
        const struct waste_of_kind *waste = &findings->waste.kinds[kind];
        if (!waste_is_notable(waste, findings->bytes))
            continue;
        if (!has_heading)
            print_heading(output, "\nWaste");
        has_heading = true;
        buffer_printf(text, "%*s  %s\n", SIZE_COLUMN, phrase_size(arena, waste->holders.bytes),
                      waste_summary(arena, &findings->waste, kind));
        VECTOR_EACH (holder, &waste->holders.all) {
            if (holder == waste->holders.all.items || holder->bytes >= waste->holders.bytes / 5)
                print_detail(text, arena_printf(arena, "%s in %s", phrase_size(arena, holder->bytes), holder->name));
        }
    }
}

void heap_findings_print_text(struct output *output, const struct heap_findings *findings) {
    struct arena arena = {0};
    struct buffer *text = &output->text;
    const char *reachable = phrase_size(&arena, findings->bytes);
    print_heading(
        output,
        findings->suspects.count
            ? arena_printf(&arena, "Leak suspects, of %s strongly reachable", reachable)
            : arena_printf(&arena, "No leak suspect in the %s strongly reachable; its largest holders", reachable));
    VECTOR_EACH (suspect, &findings->suspects)
        print_suspect(text, &arena, findings, suspect, true);
    if (findings->suspects.count && findings->others.count)
        print_heading(output, "\nOther holders");
    VECTOR_EACH (other, &findings->others)
        print_suspect(text, &arena, findings, other, false);
    print_waste(output, &arena, findings);
    arena_free(&arena);
}

static const char *phrase_change(struct arena *arena, int64_t bytes) {
    return arena_printf(arena, "%s%s", bytes < 0 ? "-" : "+", phrase_size(arena, llabs(bytes)));
}

void heap_growth_print_text(struct output *output, const struct heap_growth *growth) {
    struct arena arena = {0};
    struct buffer *text = &output->text;
    print_heading(output, arena_printf(&arena, "Growth by holder, of %s strongly reachable",
                                       phrase_change(&arena, growth->bytes)));
    for (size_t i = 0; i < growth->holders.count; i++) {
        const struct holder_growth *each = &growth->holders.items[i];
        const struct holder *holder = each->holder->holders.items;
        if (each->bytes > 0 ? i >= MOST_GROWN : i + MOST_SHRUNK < growth->holders.count)
            continue;
        buffer_printf(text, "%*s  %s, ", SIZE_COLUMN, phrase_change(&arena, each->bytes), holder->name);
        if (each->members)
            buffer_printf(text, "by %s ", phrase_count(&arena, llabs(each->members), "member"));
        buffer_printf(text, "to %s", phrase_size(&arena, each->bytes_now));
        if (each->bytes > 0)
            buffer_printf(text, ": %s", each->holder->contents);
        buffer_add_char(text, '\n');
        if (each->bytes > 0 && each->bytes >= growth->holders.items->bytes / 10)
            print_detail(text, holder->path);
    }
    if (!growth->holders.count)
        buffer_add_string(text, "  No one holder has changed much.\n");
    arena_free(&arena);
}
