/* Whole files, and the order of their dumps. */
#include "formats/jstack/reader.h"

#include "base/text_file.h"

enum {
    SAMPLED_BYTES = 512,
    STRAY_NULS = 2,
    LONG_LOG = 1 << 20
};

#define OPENJ9_MARK "1TISIGINFO"

static bool has(const uint8_t *bytes, size_t size, const char *text) {
    return memmem(bytes, size, text, strlen(text));
}

static bool is_unmarked_utf16(const uint8_t *bytes, size_t size) {
    size_t pairs = MIN_OF(size, SAMPLED_BYTES) / 2, plain = 0;
    for (size_t i = 0; i < pairs; i++)
        plain += !bytes[2 * i] != !bytes[2 * i + 1] && (bytes[2 * i] | bytes[2 * i + 1]) >= '\t';
    return pairs > 16 && plain == pairs;
}

bool jstack_recognizes(const uint8_t *bytes, size_t size) {
    static const char *const marks[] = {"Full thread dump",        " nid=",    "threadDump", "Reference Handler",
                                        "java.lang.Thread.State:", OPENJ9_MARK};
    if (size >= 2 && (has(bytes, 2, "\xff\xfe") || has(bytes, 2, "\xfe\xff") || is_unmarked_utf16(bytes, size)))
        return true;
    /* A log that was truncated under its writer starts with a hole. */
    size_t start = 0;
    while (start < MIN_OF(size, JSTACK_LARGEST_FILE) && !bytes[start])
        start++;
    size_t sampled = MIN_OF(size - start, SAMPLED_BYTES), nuls = 0;
    for (size_t i = 0; i < sampled; i++)
        nuls += !bytes[start + i];
    if (!sampled || nuls > STRAY_NULS || has(bytes + start, sampled, "by the Java Runtime Environment") ||
        has(bytes + start, sampled, "for the Java Runtime Environment"))
        return false;
    bool is_likely = size >= LONG_LOG && !nuls;
    for (size_t i = 0; i < COUNT_OF(marks) && !is_likely; i++)
        is_likely = has(bytes, size, marks[i]);
    return is_likely;
}

struct jstack_reader *jstack_open(struct warnings *warnings) {
    struct jstack_reader *reader = memory_allocate(1, sizeof *reader);
    reader->warnings = warnings;
    reader->series.memory = shared_arena_new(NULL);
    reader->arena = &reader->series.memory->arena;
    return reader;
}

static struct error *explain_absence(const struct jstack_reader *reader, const uint8_t *bytes, size_t size) {
    const char *cause =
        has(bytes, size, OPENJ9_MARK) ? "is a javacore of OpenJ9; only HotSpot's dumps can be read"
        : reader->has_unreadable_dump || has(bytes, size, "java.lang.Thread.State:")
            ? "has no thread in a form that jloupe reads: it is cut short, its lines are wrapped, or it "
              "is from JMX, VisualVM or --group; take a dump with `jstack -l PID`"
            : "is text with no thread dump in it; take one with `jstack -l PID`";
    return error_new(ERROR_UNSUPPORTED, "%s %s", reader->file, cause);
}

struct error *jstack_read(struct jstack_reader *reader, const char *name, const uint8_t *bytes, size_t size) {
    if (size > JSTACK_LARGEST_FILE)
        return error_new(ERROR_UNSUPPORTED,
                         "%s is larger than %d GiB, the limit for text; cut out the part with the dumps", name,
                         JSTACK_LARGEST_FILE >> 30);
    if (is_unmarked_utf16(bytes, size))
        return error_new(ERROR_UNSUPPORTED, "%s seems to be UTF-16 without a byte order mark; save it as UTF-8", name);
    size_t before = reader->series.dumps.count;
    struct buffer text = {0};
    buffer_append(&text, bytes, size);
    reader->file = name;
    reader->has_unreadable_dump = false;
    struct error *error = text_file_decode(name, &text);
    if (!error)
        error = lines_read(reader, buffer_string(&text), text.length);
    buffer_free(&text);
    if (!error && reader->series.dumps.count == before)
        return explain_absence(reader, bytes, size);
    if (!error && reader->has_unreadable_dump)
        warn_partial(reader->warnings, "%s also has the title of a dump with no thread that could be read", name);
    return error;
}

/* A thread that lives as long as its JVM; NULL if the dump lacks it. */
static const struct java_thread *find_witness(const struct dated_dump *dated) {
    VECTOR_EACH (thread, &dated->dump.threads) {
        if (string_equals(thread->name, "Reference Handler"))
            return thread;
    }
    return NULL;
}

static bool is_of_other_jvm(const struct dated_dump *a, const struct dated_dump *b) {
    const struct java_thread *first = find_witness(a), *second = find_witness(b);
    return (a->process_id && b->process_id && a->process_id != b->process_id) ||
           (a->release && b->release && a->release != b->release) ||
           (first && second && first->address && second->address && dated_dump_key(first) != dated_dump_key(second));
}

/* Of the JVM, to a hundredth of a second. Negative if it is not known. */
static double age_of(const struct dated_dump *dated) {
    const struct java_thread *witness = find_witness(dated);
    const struct thread_accounting *accounting = witness ? dated_dump_accounting(dated, witness) : NULL;
    return accounting ? accounting->age_seconds : -1;
}

/* Equal ones keep their order. Until the series is dated, `seconds` is on whichever clock all dumps have. */
static void sort_by_seconds(struct dump_series *series) {
    struct dated_dump *dumps = series->dumps.items;
    for (size_t i = 1; i < series->dumps.count; i++) {
        struct dated_dump moved = dumps[i];
        size_t place = i;
        while (place && dumps[place - 1].seconds > moved.seconds)
            place--;
        memmove(dumps + place + 1, dumps + place, (i - place) * sizeof moved);
        dumps[place] = moved;
    }
}

static void keep_last_jvm(struct dump_series *series, struct warnings *warnings) {
    struct dated_dump last = *VECTOR_LAST(&series->dumps);
    size_t kept = 0, count = series->dumps.count;
    VECTOR_EACH (dated, &series->dumps) {
        if (is_of_other_jvm(dated, &last))
            dated_dump_free(dated);
        else
            series->dumps.items[kept++] = *dated;
    }
    series->dumps.count = kept;
    if (kept < count)
        warn_partial(warnings,
                     "%zu of the %zu dumps are of another JVM than the last, at line %zu of %s, and are left out",
                     count - kept, count, last.line, last.file);
}

/* Dumps of one JVM are dated by its age if they can be: that is finer than their clock, and knows no time zone. */
static void date_series(struct dump_series *series, struct warnings *warnings) {
    bool has_times = true, has_ages = true;
    VECTOR_EACH (dated, &series->dumps) {
        has_times &= dated->time != 0;
        dated->seconds += (double)dated->time;
    }
    if (has_times)
        sort_by_seconds(series);
    keep_last_jvm(series, warnings);
    VECTOR_EACH (dated, &series->dumps)
        has_ages &= age_of(dated) >= 0;
    if (has_ages) {
        VECTOR_EACH (dated, &series->dumps)
            dated->seconds = age_of(dated);
        sort_by_seconds(series);
    }
    double start = series->dumps.items[0].seconds;
    VECTOR_EACH (dated, &series->dumps)
        dated->seconds = has_times || has_ages ? dated->seconds - start : -1;
}

void jstack_close(struct jstack_reader *reader, struct dump_series *out) {
    if (reader->series.dumps.count)
        date_series(&reader->series, reader->warnings);
    *out = reader->series;
    interner_free(&reader->texts);
    interner_free(&reader->classes);
    interner_free(&reader->methods);
    interner_free(&reader->locations);
    interner_free(&reader->stacks);
    VECTOR_FREE(&reader->drafts);
    VECTOR_FREE(&reader->named_owners);
    VECTOR_FREE(&reader->frames);
    VECTOR_FREE(&reader->locks);
    free(reader);
}
