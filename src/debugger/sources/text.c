#include "debugger/sources/text.h"

#include "base/cstring.h"
#include "base/text.h"
#include "base/vector.h"

#include <ctype.h>

void source_split_lines(struct source *source, struct arena *arena, const struct buffer *bytes) {
    struct buffer text = {0};
    text_add_modified_utf8(&text, (const uint8_t *)bytes->data, bytes->length);
    char *next = arena_copy_text(arena, buffer_string(&text), text.length);
    buffer_free(&text);
    VECTOR(const char *) lines = {0};
    while (*next) {
        VECTOR_PUSH(&lines, next);
        char *end = next + strcspn(next, "\r\n");
        next = end + (string_starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
    }
    source->line_count = lines.count;
    VECTOR_PUSH(&lines, NULL);
    source->lines = arena_copy(arena, lines.items, lines.count * sizeof *lines.items);
    VECTOR_FREE(&lines);
}

struct scanner {
    const char *const *line; /* The lines end with NULL. */
    const char *next;
};

static bool is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

/* The length of the word or single character that `next` is moved to, past blanks and comments. 0 at the end. */
static size_t peek_token(struct scanner *scanner) {
    for (bool in_comment = false; scanner->next;) {
        const char *at = scanner->next;
        if (!*at || (!in_comment && string_starts_with(at, "//"))) {
            scanner->next = *++scanner->line;
        } else if (string_starts_with(at, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            scanner->next += 2;
        } else if (in_comment || isspace((unsigned char)*at)) {
            scanner->next++;
        } else {
            size_t length = 0;
            while (is_name_byte(at[length]))
                length++;
            return MAX_OF(length, 1);
        }
    }
    return 0;
}

void source_add_package_folders(const struct source *source, struct buffer *out) {
    struct scanner scanner = {source->lines, source->lines[0]};
    size_t length;
    /* Annotations may come first. A brace outside their parentheses, or a semicolon, is past the place. */
    for (int depth = 0; (length = peek_token(&scanner)); scanner.next += length) {
        depth += (*scanner.next == '(') - (*scanner.next == ')');
        if (!depth && strchr("{;", *scanner.next))
            return;
        if (!depth && length == strlen("package") && string_starts_with(scanner.next, "package"))
            break;
    }
    /* Kotlin, Scala and Groovy need no semicolon, so the name ends where no dot follows. */
    while (length && (scanner.next += length, length = peek_token(&scanner)) && is_name_byte(*scanner.next)) {
        buffer_append(out, scanner.next, length);
        buffer_add_char(out, '/');
        scanner.next += length;
        if (!(length = peek_token(&scanner)) || *scanner.next != '.')
            break;
    }
}
