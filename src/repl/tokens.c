#include "repl/tokens.h"

#include "base/cstring.h"

#include <stdlib.h>

enum {
    MOST_DIGITS = 9
};

static void advance(const char **line, size_t length) {
    *line += length;
    *line += strspn(*line, BLANKS);
}

const char *trim(struct arena *arena, const char *text) {
    advance(&text, 0);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    return arena_copy_text(arena, text, length);
}

const char *take_command_name(struct arena *arena, const char **line) {
    size_t length = strcspn(*line, BLANKS "(\"");
    const char *name = arena_copy_text(arena, *line, length ? length : strlen(*line));
    advance(line, strlen(name));
    return name;
}

const char *take_token(struct arena *arena, const char **line) {
    const char *start = *line, *closing = *start == '"' ? strchr(start + 1, '"') : NULL;
    if (closing) {
        advance(line, closing + 1 - start);
        return arena_copy_text(arena, start + 1, closing - start - 1);
    }
    size_t length = 0;
    for (int nesting = 0; start[length] && (nesting > 0 || !strchr(BLANKS, start[length])); length++)
        nesting += (start[length] == '(') - (start[length] == ')');
    advance(line, length);
    return arena_copy_text(arena, start, length);
}

struct error *read_path(struct arena *arena, const char *line, const char **path) {
    bool is_quoted = *line == '"';
    *path = is_quoted ? take_token(arena, &line) : line;
    return is_quoted ? expect_end(line) : NULL;
}

bool take_keyword(const char **line, const char *keyword) {
    size_t length = strlen(keyword);
    if (!string_starts_with(*line, keyword) || !strchr(BLANKS "(", (*line)[length]))
        return false;
    advance(line, length);
    return true;
}

struct error *take_number(const char **line, const char *what, size_t least, size_t *number) {
    size_t length = strcspn(*line, BLANKS);
    if (!length || length > MOST_DIGITS || strspn(*line, "0123456789") != length || strtoul(*line, NULL, 10) < least)
        return error_new(ERROR_USAGE, "%s must be a whole number from %zu to 999999999, not \"%.*s\"", what, least,
                         (int)length, *line);
    *number = strtoul(*line, NULL, 10);
    advance(line, length);
    return NULL;
}

struct error *read_optional_number(const char *line, const char *what, size_t least, size_t *number) {
    if (*line)
        TRY(take_number(&line, what, least, number));
    return expect_end(line);
}

struct error *expect_end(const char *line) {
    return *line ? error_new(ERROR_USAGE, "\"%s\" makes no sense here; `help COMMAND` gives the form", line) : NULL;
}
