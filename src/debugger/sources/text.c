#include "debugger/sources/text.h"

#include "base/cstring.h"
#include "base/text.h"
#include "base/vector.h"

#include <ctype.h>
#include <unistd.h>

#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/*
 * With the decoders of Java's strings, and not with iconv. That has neither UTF-16 nor Latin-1 built in, so the static
 * jloupe would lack them on some hosts, and on the others load modules of another glibc.
 */
static void decode(const struct buffer *bytes, struct buffer *text) {
    const uint8_t *start = (const uint8_t *)bytes->data;
    size_t size = bytes->length;
    if (size >= 2 && memcmp(start, "\xff\xfe", 2) == 0) {
        text_add_utf16(text, start, size / 2);
    } else if (size >= 2 && memcmp(start, "\xfe\xff", 2) == 0) {
        uint8_t *units = memory_allocate(size, 1);
        swab(start, units, (ssize_t)size);
        text_add_utf16(text, units, size / 2);
        free(units);
    } else if (size) {
        text_add_modified_utf8(text, start, size);
        if (strstr(buffer_string(text), UTF8_REPLACEMENT) && !memmem(start, size, UTF8_REPLACEMENT, 3)) {
            text->length = 0;
            text_add_latin1(text, start, size);
        }
    }
}

void source_split_lines(struct source *source, struct arena *arena, const struct buffer *bytes) {
    struct buffer decoded = {0};
    decode(bytes, &decoded);
    char *next = arena_copy_text(arena, buffer_string(&decoded), decoded.length);
    buffer_free(&decoded);
    if (string_starts_with(next, UTF8_BYTE_ORDER_MARK))
        next += strlen(UTF8_BYTE_ORDER_MARK);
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
