#include "debugger/sources/lambdas.h"

#include "base/cstring.h"
#include "base/vector.h"
#include "debugger/sources/languages.h"

#include <ctype.h>
#include <stdint.h>

enum language {
    JAVA,
    KOTLIN,
    GROOVY,
    SCALA,
    OTHER_LANGUAGE,
};

static enum language language_of(const char *name) {
    static const char *const endings[] = {".java", ".kt", ".groovy", ".scala"};
    enum language language = JAVA;
    while (language < OTHER_LANGUAGE && !string_equals(source_language_ending(name), endings[language]))
        language++;
    return language;
}

/*
 * One character for each column, with blanks for comments and letters for what is quoted or beyond ASCII. The code of
 * a ${...} in a string stays, in round brackets.
 */
static char *simplify(const char *line, enum language language, struct arena *arena) {
    char *plain = arena_allocate(arena, strlen(line) + 1, 1), *out = plain, quote = 0;
    bool is_escaped = false;
    uint64_t templates = 0; /* A bit for each open brace, which is set if a string goes on after it. */
    for (const char *next = line, *comment_end = line; *next; next++) {
        uint8_t byte = (uint8_t)*next;
        if (!quote && next >= comment_end && byte == '/' && (next[1] == '/' || next[1] == '*')) {
            const char *close = next[1] == '*' ? strstr(next + 2, "*/") : NULL;
            comment_end = close ? close + 2 : next + strlen(next);
        }
        bool is_comment = next < comment_end, is_code = !is_comment && !quote;
        for (int units = byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80; units; units--)
            *out++ = (char)(is_comment || byte == '\t' ? ' ' : quote || byte >= 0x80 ? 'x' : byte);
        if (language != JAVA && quote == '"' && !is_escaped && byte == '$' && next[1] == '{') {
            templates = templates << 1 | 1;
            quote = 0;
            *out++ = '(';
            next++;
        } else if (is_code && byte == '{') {
            templates <<= 1;
        } else if (is_code && byte == '}') {
            quote = templates & 1 ? '"' : 0;
            out[-1] = quote ? ')' : '}';
            templates >>= 1;
        } else if (!is_comment && !is_escaped && (quote ? *next == quote : byte == '"' || byte == '\'')) {
            quote = (char)(quote ? 0 : byte);
        }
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

/* The words have a blank before and after each. */
static bool is_among(const char *text, int at, const char *words) {
    int length = 0;
    while (is_in_name(text[at + length]))
        length++;
    for (const char *word = words; length && (word = strchr(word, ' ')) && *++word;) {
        if (!strncmp(word, text + at, length) && word[length] == ' ')
            return true;
    }
    return false;
}

static int skip_blanks_back(const char *text, int end) {
    while (end && text[end - 1] == ' ')
        end--;
    return end;
}

/* Of the name, or of what is in round brackets, that ends before `end`. */
static int find_start(const char *text, int end) {
    int start = skip_blanks_back(text, end);
    if (start && text[start - 1] == ')') {
        for (int nesting = 0; start && (nesting += (text[start - 1] == ')') - (text[start - 1] == '('));)
            start--;
        return MAX_OF(start - 1, 0);
    }
    while (start && is_in_name(text[start - 1]))
        start--;
    return start;
}

static int find_end(const char *text, int end, const char *stops) {
    for (int nesting = 0; text[end] && (nesting || !strchr(stops, text[end])); end++)
        nesting += (strchr("([{", text[end]) != NULL) - (strchr(")]}", text[end]) != NULL);
    return end;
}

/* Of the argument or the statement that `end` is in, after the nearest of `stops` at its level. */
static int find_opening(const char *text, int end, const char *stops) {
    for (int nesting = 0; end && (nesting || !strchr(stops, text[end - 1])); end--)
        nesting += (strchr(")]}", text[end - 1]) != NULL) - (strchr("([{", text[end - 1]) != NULL);
    return end + (int)strspn(text + end, " ");
}

struct scan {
    enum language language;
    const char *text;
    VECTOR(struct lambda_span) spans;
    bool has_open; /* The last has its body on later lines. */
};

static void add_span(struct scan *scan, int start, int body, int end) {
    size_t place = 0;
    while (place < scan->spans.count && scan->spans.items[place].start < start)
        place++;
    if (scan->has_open || (place < scan->spans.count && scan->spans.items[place].start == start))
        return;
    VECTOR_PUSH(&scan->spans, {0});
    struct lambda_span *span = scan->spans.items + place;
    memmove(span + 1, span, (scan->spans.count - 1 - place) * sizeof *span);
    *span = (struct lambda_span){start, end};
    scan->has_open = !scan->text[body + strspn(scan->text + body, " {")];
}

static void add_braces(struct scan *scan, int brace, int body) {
    int end = find_end(scan->text, brace + 1, "}");
    add_span(scan, brace, body, end + (scan->text[end] != 0));
}

static void scan_arrows(struct scan *scan) {
    const char *text = scan->text;
    bool is_in_label = false;
    for (int at = 0; text[at]; at++) {
        is_in_label |= has_word(text, at, "case") || has_word(text, at, "default");
        is_in_label &= text[at] != ':' && text[at] != '{';
        if (text[at] != '-' || text[at + 1] != '>' || (at && text[at - 1] == '-'))
            continue;
        if (!is_in_label)
            add_span(scan, find_start(text, at), at + 2, find_end(text, at + 2, ",;)]}"));
        is_in_label = false;
    }
}

/* Whether the brace begins the body of a statement or a declaration. */
static bool begins_block(const struct scan *scan, int brace) {
    const char *text = scan->text;
    int before = skip_blanks_back(text, brace), word = find_start(text, brace);
    if (before > 1 && string_starts_with(text + before - 2, "->"))
        return find_opening(text, before, "{") == (int)strspn(text, " ") ||
               is_among(text, find_start(text, find_start(text, MAX_OF(find_opening(text, before, "{"), 2) - 2)),
                        " when ");
    bool has_brackets = text[word] == '(';
    word = has_brackets ? find_start(text, word) : word;
    if (is_among(text, word, " if else for while do when switch try catch finally init static get set constructor ") &&
        (!word || text[word - 1] != '.'))
        return true;
    if (scan->language == GROOVY && has_brackets) {
        /* A method's declaration has a type before its name. */
        int type = skip_blanks_back(text, word);
        if (has_word(text, word, "synchronized") ||
            (type && type < word && (is_in_name(text[type - 1]) || text[type - 1] == ']') &&
             !is_among(text, find_start(text, word), " return else assert in new println ")))
            return true;
    }
    bool is_declaration = false;
    for (int at = find_opening(text, brace, "({;="); at < brace; at++)
        is_declaration |= (!at || text[at - 1] == ' ') && is_among(text, at, " fun class interface enum trait ");
    return is_declaration && !has_word(text, word, "fun");
}

/* An arrow also follows the parameters of a closure, and the labels of a switch. */
static bool begins_groovy_lambda(const char *text, int arrow) {
    if (!string_starts_with(text + arrow, "->"))
        return false;
    int start = find_start(text, arrow), before = skip_blanks_back(text, start);
    if (start == skip_blanks_back(text, arrow) || !before || !strchr("(,=:", text[before - 1]))
        return false;
    int opening = skip_blanks_back(text, find_opening(text, start, "([{"));
    return opening ? text[opening - 1] != '{' : text[before - 1] != ',';
}

/* Kotlin compiles a reference to a function as it does a lambda. */
static void scan_braces(struct scan *scan) {
    const char *text = scan->text;
    for (int at = 0; text[at]; at++) {
        if (text[at] == '{' && !begins_block(scan, at)) {
            const char *arrow = strstr(text + at, "->");
            bool has_parameters = arrow && !memchr(text + at + 1, '{', arrow - text - at) && !strchr(text + at, '}');
            add_braces(scan, at, has_parameters ? (int)(arrow - text) + 2 : at + 1);
        } else if (scan->language == GROOVY && begins_groovy_lambda(text, at)) {
            add_span(scan, find_start(text, at), at + 2, find_end(text, at + 2, ",;)]}"));
            /* Its body may be a block, which is no closure. */
            at += 1 + (int)strspn(text + at + 2, " ");
            at += text[at + 1] == '{';
        } else if (scan->language == KOTLIN && string_starts_with(text + at, "::") &&
                   !has_word(text, at + 2, "class")) {
            add_span(scan, find_start(text, at), at, find_end(text, at, ",;)]} "));
        }
    }
}

static bool is_placeholder(const char *text, int at) {
    if (!has_word(text, at, "_") || !at)
        return false;
    const char *after = text + at + 1 + strspn(text + at + 1, " ");
    int before = skip_blanks_back(text, at);
    return before && !strchr(".[:", text[before - 1]) && !string_starts_with(after, "=>") &&
           !string_starts_with(after, "<-") && *after != ']';
}

/* The smallest expression that has more than the underscore. */
static void add_placeholder(struct scan *scan, int at) {
    const char *text = scan->text;
    int start = find_opening(text, at, "({,;"), end = find_end(text, at, ",;)}");
    if (start == at && skip_blanks_back(text, end) == at + 1) {
        start = find_opening(text, MAX_OF(skip_blanks_back(text, find_opening(text, at, "(")), 1) - 1, "({,;");
        end = find_end(text, start, ",;)}");
    }
    if (!string_starts_with(text + skip_blanks_back(text, end), ") =>"))
        add_span(scan, start, at, end);
}

static void scan_scala(struct scan *scan) {
    const char *text = scan->text;
    int pattern = -1; /* Where the one begins that has yet to reach its arrow. */
    for (int at = 0; text[at]; at++) {
        if (has_word(text, at, "case") && !has_word(text, at + 5 * (text[at + 4] == ' '), "class")) {
            pattern = at;
        } else if (pattern < 0 && is_placeholder(text, at)) {
            add_placeholder(scan, at);
        } else if (string_starts_with(text + at, "=>")) {
            int start = pattern < 0 ? find_start(text, at) : pattern, before = skip_blanks_back(text, start);
            if (before && text[before - 1] == '{') {
                if (!is_among(text, find_start(text, before - 1), " match catch "))
                    add_braces(scan, before - 1, at + 2);
            } else if (pattern < 0 && start < skip_blanks_back(text, at) && !(before && text[before - 1] == ':')) {
                add_span(scan, start, at + 2, find_end(text, at + 2, ",;)]}"));
            }
            pattern = -1;
        }
    }
}

static struct scan scan_line(const char *line, enum language language, struct arena *arena) {
    struct scan scan = {language, .text = simplify(line, language, arena)};
    if (language == JAVA)
        scan_arrows(&scan);
    else if (language == SCALA)
        scan_scala(&scan);
    else
        scan_braces(&scan);
    return scan;
}

static bool follows_opening(const struct source *source, int line, enum language language, struct arena *arena) {
    while (--line > 0) {
        struct scan scan = scan_line(source->lines[line - 1], language, arena);
        VECTOR_FREE(&scan.spans);
        if (scan.text[strspn(scan.text, " ")])
            return scan.has_open;
    }
    return false;
}

struct line_lambdas sources_find_lambdas(struct sources *sources, const char *name, int line, struct arena *arena) {
    enum language language = language_of(name);
    struct source *source = language != OTHER_LANGUAGE ? sources_find(sources, name) : NULL;
    struct error *error = source ? source_read(sources, source) : NULL;
    bool has_line = source && !error && line > 0 && (size_t)line <= source->line_count;
    error_free(error); /* Whatever shows the file says why it cannot be read. */
    struct scan scan = scan_line(has_line ? source->lines[line - 1] : "", language, arena);
    struct line_lambdas lambdas = {arena_copy(arena, scan.spans.items, scan.spans.count * sizeof *scan.spans.items),
                                   scan.spans.count - scan.has_open, .first_column = (int)strspn(scan.text, " ")};
    lambdas.outline =
        (struct lambda_outline){(int)lambdas.count, scan.has_open,
                                .is_first_in_one = has_line && follows_opening(source, line, language, arena)};
    for (size_t i = 0; i < MIN_OF(scan.spans.count, (size_t)MOST_OUTLINED_LAMBDAS); i++) {
        for (size_t outer = 0; outer < i; outer++)
            lambdas.outline.depths[i] += lambdas.items[i].start < lambdas.items[outer].end;
    }
    VECTOR_FREE(&scan.spans);
    return lambdas;
}
