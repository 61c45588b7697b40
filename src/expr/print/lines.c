/* Breaks a value that is too wide into indented lines. */
#include "expr/print/printer.h"

enum {
    INDENT = 2
};

static bool is_open(char character) {
    return character == MARK_OPEN || character == MARK_OPEN_LIST;
}

/* The width on one line of what is left of the group, or only of its next item. */
static size_t measure(const char *next, bool is_one_item, bool *has_groups) {
    size_t width = 0;
    for (int depth = 0; *next; next++) {
        if (!depth && (*next == MARK_CLOSE || (is_one_item && *next == MARK_NEXT)))
            break;
        *has_groups |= is_open(*next);
        depth += is_open(*next) - (*next == MARK_CLOSE);
        width += *next == MARK_NEXT ? 2 : !is_open(*next) && *next != MARK_CLOSE && (*next & 0xc0) != 0x80;
    }
    return width;
}

struct lines {
    struct buffer *out;
    size_t line_start, width;
    int depth;
    enum style {
        ONE_LINE,
        LINE_PER_ITEM,
        FILLED,
    } styles[DEEPEST_PRINT + 1];
};

static bool fits(const struct lines *lines, size_t more) {
    return !lines->width || lines->out->length - lines->line_start + more + 1 <= lines->width;
}

static void break_line(struct lines *lines) {
    buffer_add_char(lines->out, '\n');
    lines->line_start = lines->out->length;
    buffer_printf(lines->out, "%*s", lines->depth * INDENT, "");
}

static void open_group(struct lines *lines, const char *mark) {
    bool has_groups = false;
    size_t width = lines->width ? measure(mark + 1, false, &has_groups) : 0;
    bool stays = !width || fits(lines, width) || (lines->depth && lines->styles[lines->depth] == ONE_LINE);
    lines->styles[++lines->depth] = stays ? ONE_LINE : *mark == MARK_OPEN_LIST && !has_groups ? FILLED : LINE_PER_ITEM;
    if (!stays)
        break_line(lines);
}

static void separate_items(struct lines *lines, const char *next_item) {
    enum style style = lines->styles[lines->depth];
    bool has_groups = false;
    buffer_add_char(lines->out, ',');
    if (style == ONE_LINE || (style == FILLED && fits(lines, 1 + measure(next_item, true, &has_groups))))
        buffer_add_char(lines->out, ' ');
    else
        break_line(lines);
}

void lay_out(const char *marked, int width, struct buffer *out) {
    struct lines lines = {.out = out, .line_start = out->length, .width = MAX_OF(width, 0)};
    for (const char *next = marked; *next; next++) {
        if (is_open(*next))
            open_group(&lines, next);
        else if (*next == MARK_NEXT)
            separate_items(&lines, next + 1);
        else if (*next != MARK_CLOSE)
            buffer_add_char(out, *next);
        else if (lines.styles[lines.depth--] != ONE_LINE)
            break_line(&lines);
    }
}
