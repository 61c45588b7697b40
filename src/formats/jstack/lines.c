/*
 * Finding the dumps among the lines of a file. Blank lines and indents mean nothing, since they get lost. A thread's
 * first line is known by its content, and has as many words of prefix before it as the lines that follow.
 */
#include "formats/jstack/reader.h"

#include <ctype.h>
#include <json-c/json.h>
#include <stdio.h>

#define BLANKS " \t"

enum {
    LONGEST_KEPT_LINE = 1000
};

struct scanner {
    struct jstack_reader *reader;
    struct json_reading json;
    size_t prefix_words;
    char earlier[2][LONGEST_KEPT_LINE]; /* The two lines before, the last one first, if no dump has taken them. */
    bool is_of_jdk;                     /* The dump is the text of Thread.dump_to_file. */
    bool has_ended;                     /* All of its Java threads have been seen. */
    bool is_in_foreign_trace;
    bool is_after_blank; /* A blank line has followed the last line of a thread. */
    struct map native_ids;
};

static size_t count_words(const char *line, const char *end) {
    size_t count = 0;
    for (line += strspn(line, BLANKS); line < end && *line; line += strspn(line, BLANKS)) {
        line += strcspn(line, BLANKS);
        count++;
    }
    return count;
}

static const char *skip_words(const char *line, size_t count) {
    for (line += strspn(line, BLANKS); count-- && *line; line += strspn(line, BLANKS))
        line += strcspn(line, BLANKS);
    return line;
}

static const char *last_word(const char *line) {
    const char *word = line + strlen(line);
    while (word > line && !strchr(BLANKS, word[-1]))
        word--;
    return word;
}

static void end_dump(struct scanner *scanner) {
    struct jstack_reader *reader = scanner->reader;
    bool is_cut = scanner->is_of_jdk
                      ? reader->draft && reader->frames.count && !scanner->is_after_blank && !thread_seems_whole(reader)
                      : !scanner->has_ended;
    if (reader->is_in_dump && is_cut) {
        reader->gap = "is cut short, so threads may be missing";
        if (reader->draft && !thread_seems_whole(reader))
            reader->draft->thread.problem = "the dump is cut short here";
    }
    dump_end(reader);
    map_free(&scanner->native_ids);
    scanner->is_of_jdk = scanner->has_ended = false;
}

/* The line before the title ends in the JVM's local time, which is taken for ours. */
static time_t read_time(const char *line) {
    size_t length = strlen(line), wanted = strlen("2000-01-01 00:00:00");
    struct tm local = {.tm_isdst = -1};
    return length >= wanted && strptime(line + length - wanted, "%Y-%m-%d %H:%M:%S", &local) ? mktime(&local) : 0;
}

/* Such as "OpenJDK 64-Bit Server VM (21.0.2+13 mixed mode, sharing):". */
static void read_title(struct scanner *scanner, const char *title) {
    static const char *const modes[] = {"mixed", "interpreted", "compiled"};
    struct jstack_reader *reader = scanner->reader;
    end_dump(scanner);
    dump_begin(reader);
    reader->dated.time = read_time(scanner->earlier[0]);
    const char *open = strrchr(title, '(');
    if (!open || open == title)
        return;
    reader->dated.product = reader_keep(reader, title, open - title - 1);
    dump_set_version(reader, open + 1, strcspn(open + 1, " )"));
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        reader->dated.execution_mode = strstr(open, modes[i]) ? modes[i] : reader->dated.execution_mode;
}

/* A name can hold quotes. One with a line break in it starts on the line before. */
static void read_heading(struct scanner *scanner, const char *line, const char *name_end) {
    struct jstack_reader *reader = scanner->reader;
    uint64_t native_id = strtoull(text_after_any(name_end, " nid=") ?: "", NULL, 0);
    bool is_virtual = strstr(name_end, " virtual "),
         is_repeated = !is_virtual && map_get(&scanner->native_ids, native_id);
    if (!reader->is_in_dump || scanner->is_of_jdk || (is_repeated && scanner->has_ended && strstr(name_end, "[0x"))) {
        end_dump(scanner);
        dump_begin(reader);
        reader->gap = "lacks its first lines, so threads may be missing";
    }
    if (native_id && !is_virtual)
        map_put(&scanner->native_ids, native_id, scanner);
    const char *quote = strchr(line, '"'), *earlier_quote = strchr(scanner->earlier[0], '"');
    const char *name = quote + 1;
    size_t length = name_end - name;
    if (quote == name_end) {
        const char *rest = MIN_OF(skip_words(line, scanner->prefix_words), name_end);
        name = arena_printf(reader->arena, "%s\n%.*s", earlier_quote ? earlier_quote + 1 : "", (int)(name_end - rest),
                            rest);
        length = strlen(name);
    } else {
        scanner->prefix_words = count_words(line, quote);
    }
    struct draft *draft = thread_begin(reader, name, length);
    thread_read_heading(draft, name_end);
    reader->dated.has_decimal_native_ids |= native_id && !strstr(name_end, " nid=0x");
    reader->dated.has_two_spaces_before_sp |= strstr(name_end, "  [0x") != NULL;
    /* The VM's own threads come last. */
    scanner->has_ended |=
        string_equals(draft->thread.name, "VM Thread") || string_equals(draft->thread.name, PERIODIC_THREAD_NAME);
}

/* The closing quote of the name, if it is a thread's first line in jstack's form. A carrier's has no nid. */
static const char *find_name_end(const char *line) {
    const char *quote = strrchr(line, '"');
    return quote && strstr(quote, " tid=") && (strstr(quote, " nid=") || strstr(quote, " [0x")) ? quote : NULL;
}

/* Such as `#21 "name" virtual WAITING 2025-01-01T00:00:00Z`. Before JDK 25 it ends before the state. */
static bool read_heading_of_jdk(struct scanner *scanner, const char *text) {
    struct jstack_reader *reader = scanner->reader;
    char *open;
    int64_t id = *text == '#' ? strtoll(text + 1, &open, 10) : 0;
    if (id <= 0 || !string_starts_with(open, " \""))
        return false;
    const char *name = open + 2, *end = strrchr(name, '"') ?: name + strlen(name);
    struct draft *draft = thread_begin(reader, name, end - name);
    const char *rest = skip_words(end, 1);
    draft->thread.id = id;
    draft->thread.kind = string_starts_with(rest, "virtual") ? THREAD_VIRTUAL : THREAD_PLATFORM;
    thread_set_state(draft, skip_words(rest, draft->thread.kind == THREAD_VIRTUAL));
    reader->dated.dump.lacks_locks &= !draft->has_state;
    return true;
}

/* It starts with three lines: the process id, the time and the JDK's version. */
static bool read_start_of_jdk(struct scanner *scanner, const char *line) {
    const char *version = last_word(line), *time = last_word(scanner->earlier[0]);
    const char *process = last_word(scanner->earlier[1]);
    if (!isdigit((unsigned char)*version) || strchr(version, ':') || !string_is_number(process) ||
        !string_ends_with(time, "Z") || !strptime(time, "%Y-%m-%dT%H:%M:%S", &(struct tm){0}))
        return false;
    end_dump(scanner);
    dump_begin_of_jdk(scanner->reader, process, time, version);
    scanner->is_of_jdk = true;
    scanner->prefix_words = count_words(line, version);
    return true;
}

static bool read_deadlock_line(struct jstack_reader *reader, const char *line) {
    const char *monitor = text_after_any(line, "waiting to lock monitor ");
    const char *object =
        monitor ? text_after_any(monitor, "(object ") : text_after_any(line, "waiting for ownable synchronizer ");
    const char *name = text_after_any(line, "which is held by \""), *end = name ? strrchr(name, '"') : NULL;
    if (object)
        VECTOR_PUSH(&reader->named_owners, {.object = strtoull(object, NULL, 16),
                                            .monitor = monitor ? strtoull(monitor, NULL, 16) : 0,
                                            .circle = reader->circle});
    else if (end && reader->named_owners.count)
        VECTOR_LAST(&reader->named_owners)->name = reader_keep(reader, name, end - name);
    return object || end;
}

static bool read_end(struct scanner *scanner, const char *line) {
    struct jstack_reader *reader = scanner->reader;
    bool is_own_end = strstr(line, "<EndOfDump>");
    if (!is_own_end && !strstr(line, "JNI global ref") && !strstr(line, "Found one Java-level deadlock"))
        return false;
    if (is_own_end && !scanner->has_ended)
        reader->gap = "has none of the JVM's own threads, so a filter may have left out others too";
    scanner->has_ended = true;
    reader->circle = reader->named_owners.count;
    thread_end(reader);
    return true;
}

static bool looks_like_frame(const char *line) {
    return string_ends_with(line, ")") && (strstr(line, ".java:") || strstr(line, "(Native Method)"));
}

static bool names_throwable(const char *line) {
    return strstr(line, "Exception") || strstr(line, "Error") || strstr(line, "Throwable");
}

/* False for a line of something else. The frames of an exception that was logged meanwhile are not the thread's. */
static bool read_thread_line(struct scanner *scanner, const char *line, const char *text) {
    struct jstack_reader *reader = scanner->reader;
    bool is_frame = string_starts_with(text, "at ");
    if ((reader->draft->has_state && string_starts_with(text, "java.lang.Thread.State: ")) ||
        (*text == '"' && strstr(text, " prio="))) {
        reader->gap = "has a thread whose first line is broken, as by wrapping, so threads are missing";
        thread_end(reader);
        return true;
    }
    if (!(is_frame && scanner->is_in_foreign_trace) && thread_read_line(reader, text))
        return true;
    if (scanner->is_of_jdk && reader->dated.dump.lacks_locks && !scanner->is_in_foreign_trace &&
        thread_add_frame(reader, text))
        return true;
    if ((is_frame || looks_like_frame(line)) && !thread_seems_whole(reader) && !scanner->has_ended) {
        reader->draft->thread.problem = "its lines are broken, or mixed with those of a log";
        warn_partial(reader->warnings, "in the dump at line %zu of %s, frames are broken or mixed with a log's",
                     reader->dated.line, reader->file);
    }
    scanner->is_in_foreign_trace |= names_throwable(text);
    return false;
}

/* False for a line of something else. */
static bool read_text_line(struct scanner *scanner, const char *line) {
    struct jstack_reader *reader = scanner->reader;
    const char *name_end = find_name_end(line), *text = skip_words(line, scanner->prefix_words), *title;
    if (name_end)
        read_heading(scanner, line, name_end);
    if (name_end || (scanner->is_of_jdk && read_heading_of_jdk(scanner, text))) {
        scanner->is_in_foreign_trace = false;
        return true;
    }
    if (reader->draft && read_thread_line(scanner, line, text)) {
        scanner->is_after_blank = false;
        return true;
    }
    if ((title = text_after_any(line, "Full thread dump "))) {
        read_title(scanner, title);
        return true;
    }
    if (reader->is_in_dump && !scanner->is_of_jdk && (read_end(scanner, line) || read_deadlock_line(reader, line)))
        return true;
    return read_start_of_jdk(scanner, line);
}

/* The key that starts a document of Thread.dump_to_file, or NULL. */
static const char *find_json(const char *line) {
    const char *key = strstr(line, "\"threadDump\"");
    const char *value = key ? key + strlen("\"threadDump\"") : NULL;
    return value && value[strspn(value, ": \t")] == '{' ? key : NULL;
}

static struct error *read_line(struct scanner *scanner, const char *line) {
    struct jstack_reader *reader = scanner->reader;
    const char *rest = line, *key;
    bool is_json = scanner->json.tokener;
    if (is_json) {
        rest = skip_words(line, scanner->prefix_words);
        TRY(json_read_more(reader, &scanner->json, &rest));
    }
    while (!scanner->json.tokener && (key = find_json(rest))) {
        end_dump(scanner);
        scanner->prefix_words = count_words(line, key > line && key[-1] == '{' ? key - 1 : key);
        rest = key;
        is_json = true;
        TRY(json_read_more(reader, &scanner->json, &rest));
    }
    scanner->is_after_blank |= !*skip_words(line, scanner->prefix_words);
    if (is_json || (*line && read_text_line(scanner, line))) {
        *scanner->earlier[0] = *scanner->earlier[1] = 0;
    } else if (*line) {
        memcpy(scanner->earlier[1], scanner->earlier[0], strlen(scanner->earlier[0]) + 1);
        snprintf(scanner->earlier[0], LONGEST_KEPT_LINE, "%s", line);
    }
    if (reader->thread_count > JSTACK_MOST_THREADS ||
        reader->series.dumps.count + reader->is_in_dump > JSTACK_MOST_DUMPS)
        return error_new(ERROR_UNSUPPORTED,
                         "%s takes the series past its limit of %d dumps or %d threads in all; give fewer dumps",
                         reader->file, JSTACK_MOST_DUMPS, JSTACK_MOST_THREADS);
    return NULL;
}

/* In place: the spaces of web pages, the tabs of syslog and what ends a line go, and so do a terminal's colours. */
static void tidy_line(char *line, size_t length) {
    char *to = line;
    for (const char *from = line, *end = line + length; from < end;) {
        if ((from[0] == '\xc2' && from[1] == '\xa0') || (from[0] == '#' && string_starts_with(from, "#011"))) {
            from += from[0] == '#' ? 4 : 2;
            *to++ = ' ';
        } else if (from[0] == '\033' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;");
            from += from < end;
        } else if (from[0] == '\xef' && from[1] == '\xbb' && from[2] == '\xbf') {
            from += 3; /* Files that were joined each had a byte order mark. */
        } else if (*from) {
            *to++ = *from++;
        } else {
            from++;
        }
    }
    while (to > line && strchr(BLANKS "\r\n", to[-1]))
        to--;
    *to = 0;
}

/* Docker, Fluent Bit and their kin keep each line of a log in a JSON object. */
static struct error *read_stored_line(struct scanner *scanner, char *line) {
    struct json_object *record = *line == '{' && strstr(line, "\"log\":") ? json_tokener_parse(line) : NULL;
    const char *text = json_object_get_string(json_object_object_get(record, "log"));
    char *copy = text ? memory_copy_string(text) : NULL;
    if (copy)
        tidy_line(copy, strlen(copy));
    struct error *error = read_line(scanner, copy ?: line);
    free(copy);
    json_object_put(record);
    return error;
}

struct error *lines_read(struct jstack_reader *reader, char *text, size_t size) {
    struct scanner scanner = {.reader = reader};
    struct error *error = NULL;
    char separator = memchr(text, '\n', size) ? '\n' : '\r';
    reader->line = 0;
    for (char *line = text, *end; line < text + size && !error; line = end + 1) {
        end = memchr(line, separator, text + size - line) ?: text + size;
        *end = 0;
        reader->line++;
        tidy_line(line, end - line);
        error = read_stored_line(&scanner, line);
    }
    if (scanner.json.tokener && !error)
        error =
            error_new(ERROR_CORRUPT, "%s is cut short inside a thread dump in JSON; get the whole file", reader->file);
    json_give_up(&scanner.json);
    end_dump(&scanner);
    return error;
}
