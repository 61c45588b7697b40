#include "debugger/host/imports.h"

#include "base/cstring.h"
#include "debugger/program/source_maps.h"
#include "debugger/sources/sources.h"

#include <ctype.h>

struct scanner {
    struct arena *arena;
    const struct source *source;
    size_t line;
    const char *next;
    bool is_java;
    bool is_page; /* Its text may have what looks like a comment, as a URL does. */
    VECTOR(struct expr_import) imports;
};

static bool next_line(struct scanner *scanner) {
    bool has_one = ++scanner->line < scanner->source->line_count;
    scanner->next = has_one ? scanner->source->lines[scanner->line] : "";
    return has_one;
}

static void skip_blanks(struct scanner *scanner) {
    for (bool is_in_comment = false;;) {
        const char *end = is_in_comment ? strstr(scanner->next, "*/") : NULL;
        is_in_comment &= !end;
        scanner->next = end ? end + 2 : scanner->next;
        scanner->next += strspn(scanner->next, " \t\f;");
        if (is_in_comment || !*scanner->next || (!scanner->is_page && string_starts_with(scanner->next, "//"))) {
            if (!next_line(scanner))
                return;
        } else if (!scanner->is_page && string_starts_with(scanner->next, "/*")) {
            is_in_comment = true;
            scanner->next += 2;
        } else {
            return;
        }
    }
}

/* A name with its dots, or else one character. */
static const char *peek(struct scanner *scanner) {
    skip_blanks(scanner);
    const char *end = scanner->next;
    while (isalnum((uint8_t)*end) || *end & 0x80 || (*end && strchr("_$.*", *end)))
        end++;
    return arena_copy_text(scanner->arena, scanner->next, end - scanner->next + (end == scanner->next && *end));
}

static const char *take(struct scanner *scanner) {
    const char *word = peek(scanner);
    scanner->next += strlen(word);
    return word;
}

static bool accept_word(struct scanner *scanner, const char *word) {
    return string_equals(peek(scanner), word) && take(scanner);
}

static void add_import(struct scanner *scanner, const char *holder, const char *member, bool is_static) {
    const char *name = member;
    if (accept_word(scanner, "as") || (accept_word(scanner, "=") && accept_word(scanner, ">")))
        name = take(scanner);
    bool is_open = string_equals(member, "*") || string_equals(member, "_");
    /* The other languages take members from a class without a word for it. */
    const char *dot = strrchr(holder, '.');
    is_static |= !scanner->is_java && isupper((uint8_t)(dot ? dot[1] : *holder));
    VECTOR_PUSH(&scanner->imports, (struct expr_import){holder, is_open ? NULL : member, name, is_static});
}

static void read_import(struct scanner *scanner) {
    bool is_static = accept_word(scanner, "static");
    if (accept_word(scanner, "module")) {
        take(scanner);
        return;
    }
    const char *path = take(scanner), *dot = strrchr(path, '.');
    const char *holder = dot ? arena_copy_text(scanner->arena, path, dot - path) : NULL;
    if (dot && dot[1]) {
        add_import(scanner, holder, dot + 1, is_static);
    } else if (dot && accept_word(scanner, "{")) {
        do
            add_import(scanner, holder, take(scanner), is_static);
        while (accept_word(scanner, ","));
        accept_word(scanner, "}");
    }
}

static void read_imports(struct scanner *scanner) {
    for (;;) {
        if (accept_word(scanner, "import"))
            read_import(scanner);
        else if (accept_word(scanner, "package"))
            take(scanner);
        else if (!string_starts_with(scanner->next, "@file:") && !string_starts_with(scanner->next, "#!"))
            return;
        else
            next_line(scanner);
    }
}

/* A page has them in directives, anywhere: <%@ page import="java.util.*, java.sql.Date" %> */
static void read_page_imports(struct scanner *scanner) {
    bool is_in_directive = false;
    for (const char *word; *(word = take(scanner));) {
        if (string_equals(word, "<") && string_starts_with(scanner->next, "%@"))
            is_in_directive = true;
        else if (string_equals(word, ">"))
            is_in_directive = false;
        if (!is_in_directive || !string_equals(word, "import") || !accept_word(scanner, "="))
            continue;
        take(scanner);
        do
            read_import(scanner);
        while (accept_word(scanner, ","));
    }
}

static void scan_file(struct debugger *debugger, const char *name, bool is_page, struct scanner *scanner) {
    struct source *source = name ? sources_find(debugger->sources, name) : NULL;
    struct error *error = source ? source_read(debugger->sources, source) : NULL;
    bool is_read = source && !error && source->line_count;
    error_free(error); /* Names are then looked for among the loaded classes. */
    if (!is_read)
        return;
    scanner->source = source;
    scanner->line = 0;
    scanner->next = source->lines[0];
    scanner->is_page = is_page;
    scanner->is_java = is_page || string_ends_with(source->path, ".java");
    (is_page ? read_page_imports : read_imports)(scanner);
}

struct expr_imports host_list_imports(struct expr_host *host) {
    struct debugger *debugger = (struct debugger *)host;
    struct class *class = (struct class *)host->frame.class;
    if (!debugger->sources)
        return (struct expr_imports){0};
    error_free(class_load_source_map(debugger, class)); /* It has no source then. */
    struct scanner scanner = {.arena = &host->arena};
    if (class->source_map && string_equals(class->source_map->name, "JSP")) {
        VECTOR_EACH (file, &class->source_map->files)
            scan_file(debugger, file->path, true, &scanner);
    } else {
        scan_file(debugger, class->source_name, false, &scanner);
    }
    struct expr_imports imports = {
        arena_copy(&host->arena, scanner.imports.items, scanner.imports.count * sizeof *scanner.imports.items),
        scanner.imports.count};
    VECTOR_FREE(&scanner.imports);
    return imports;
}
