#include "debugger/sources/lambdas.h"

#include "base/cstring.h"

#include <ctype.h>
#include <stdint.h>

/* One character for each column, with blanks for comments and letters for what is quoted or beyond ASCII. */
static char *simplify(const char *line, struct arena *arena) {
    char *plain = arena_allocate(arena, strlen(line) + 1, 1), *out = plain, quote = 0;
    bool is_escaped = false;
    for (const char *next = line, *comment_end = line; *next; next++) {
        uint8_t byte = (uint8_t)*next;
        if (!quote && next >= comment_end && byte == '/' && (next[1] == '/' || next[1] == '*')) {
            const char *close = next[1] == '*' ? strstr(next + 2, "*/") : NULL;
            comment_end = close ? close + 2 : next + strlen(next);
        }
        bool is_comment = next < comment_end;
        for (int units = byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80; units; units--)
            *out++ = (char)(is_comment || byte == '\t' ? ' ' : quote || byte >= 0x80 ? 'x' : byte);
        if (!is_comment && !is_escaped && (quote ? *next == quote : byte == '"' || byte == '\''))
            quote = (char)(quote ? 0 : byte);
        is_escaped = quote && !is_escaped && byte == '\\';
    }
    return plain;
}

static bool is_in_name(char character) {
    return isalnum((uint8_t)character) || character == '_' || character == '$';
}

static bool has_word(const char *text, int at, const char *word) {
    return string_starts_with(text + at, word) && !is_in_name(text[at + strlen(word)]) &&
           (!at || !is_in_name(text[at - 1]));
}

static int find_start(const char *text, int arrow) {
    int start = arrow;
    while (start && text[start - 1] == ' ')
        start--;
    if (start && text[start - 1] == ')') {
        for (int nesting = 0; start && (nesting += (text[start - 1] == ')') - (text[start - 1] == '('));)
            start--;
        return MAX_OF(start - 1, 0);
    }
    while (start && is_in_name(text[start - 1]))
        start--;
    return start;
}

static int find_end(const char *text, int end) {
    for (int nesting = 0; text[end] && (nesting || !strchr(",;)]}", text[end])); end++)
        nesting += (strchr("([{", text[end]) != NULL) - (strchr(")]}", text[end]) != NULL);
    return end;
}

struct line_lambdas sources_find_lambdas(struct sources *sources, const char *name, int line, struct arena *arena) {
    struct source *source = string_ends_with(name, ".java") ? sources_find(sources, name) : NULL;
    struct error *error = source ? source_read(sources, source) : NULL;
    bool has_line = source && !error && line > 0 && (size_t)line <= source->line_count;
    error_free(error); /* Whatever shows the file says why it cannot be read. */
    const char *text = simplify(has_line ? source->lines[line - 1] : "", arena);
    struct line_lambdas lambdas = {arena_allocate(arena, strlen(text) / 2, sizeof *lambdas.items), 0,
                                   (int)strspn(text, " ")};
    bool is_in_label = false;
    for (int at = 0; text[at]; at++) {
        is_in_label |= has_word(text, at, "case") || has_word(text, at, "default");
        is_in_label &= text[at] != ':' && text[at] != '{';
        if (text[at] != '-' || text[at + 1] != '>' || (at && text[at - 1] == '-'))
            continue;
        const char *body = text + at + 2;
        if (!is_in_label && body[strspn(body, " {")])
            lambdas.items[lambdas.count++] = (struct lambda_span){find_start(text, at), find_end(text, at + 2)};
        is_in_label = false;
    }
    return lambdas;
}
