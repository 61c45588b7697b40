/* Surroundings as a capture keeps them: a line for each record, with its kind and then "name=value" between tabs. */
#include "base/cstring.h"
#include "target/surroundings/private.h"

struct column {
    const char *name; /* Stored captures depend on it. NULL ends a list. */
    size_t offset;
    bool is_text;
};

#define COLUMN(type, member)                                                                                           \
    {                                                                                                                  \
#member, offsetof(struct type, member), _Generic(((struct type *)0)->member, const char *: true, int64_t: false)       \
    }

static const struct column survey_columns[] = {COLUMN(surroundings_survey, process),
                                               COLUMN(surroundings_survey, clock_ms),
                                               COLUMN(surroundings_survey, has_all_peers),
                                               COLUMN(surroundings_survey, calendar_ms),
                                               {0}};
static const struct column files_columns[] = {COLUMN(open_file, process), COLUMN(open_file, number),
                                              COLUMN(open_file, inode),   COLUMN(open_file, access),
                                              COLUMN(open_file, path),    {0}};
static const struct column sockets_columns[] = {COLUMN(socket_facts, inode),
                                                COLUMN(socket_facts, protocol),
                                                COLUMN(socket_facts, state),
                                                COLUMN(socket_facts, local),
                                                COLUMN(socket_facts, remote),
                                                COLUMN(socket_facts, is_accepted),
                                                COLUMN(socket_facts, unread),
                                                COLUMN(socket_facts, unsent),
                                                COLUMN(socket_facts, ms_since_received),
                                                COLUMN(socket_facts, ms_since_sent),
                                                COLUMN(socket_facts, bytes_received),
                                                COLUMN(socket_facts, bytes_delivered),
                                                COLUMN(socket_facts, retransmits),
                                                COLUMN(socket_facts, peer),
                                                COLUMN(socket_facts, listener),
                                                COLUMN(socket_facts, peer_unread),
                                                {0}};
static const struct column calls_columns[] = {
    COLUMN(blocked_call, thread),     COLUMN(blocked_call, process),     COLUMN(blocked_call, kind),
    COLUMN(blocked_call, descriptor), COLUMN(blocked_call, timeout_ms),  COLUMN(blocked_call, is_uninterruptible),
    COLUMN(blocked_call, wakeups),    COLUMN(blocked_call, bytes),       COLUMN(blocked_call, lock_holder),
    COLUMN(blocked_call, mutex),      COLUMN(blocked_call, mutex_owner), {0}};
static const struct column watched_columns[] = {COLUMN(watched_file, number), COLUMN(watched_file, set), {0}};
static const struct column neighbours_columns[] = {
    COLUMN(neighbour, process),       COLUMN(neighbour, parent), COLUMN(neighbour, inner_id),
    COLUMN(neighbour, is_descendant), COLUMN(neighbour, state),  COLUMN(neighbour, bytes),
    COLUMN(neighbour, name),          COLUMN(neighbour, age_ms), {0}};
static const struct column times_columns[] = {
    COLUMN(thread_time, thread), COLUMN(thread_time, cpu_us), COLUMN(thread_time, name), {0}};
static const struct column ages_columns[] = {COLUMN(thread_age, thread), COLUMN(thread_age, ms), {0}};

#define EACH_LIST(X) X(files) X(sockets) X(calls) X(watched) X(neighbours) X(times) X(ages)

static void add_escaped(struct buffer *out, const char *text) {
    for (; *text; text++) {
        if (strchr("\\\t\n", *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, (char)(*text == '\t' ? 't' : *text == '\n' ? 'n' : *text));
    }
}

static char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool is_escaped = *from == '\\' && from[1];
        from += is_escaped;
        *to++ = (char)(is_escaped && *from == 't' ? '\t' : is_escaped && *from == 'n' ? '\n' : *from);
    }
    *to = '\0';
    return text;
}

static void write_record(struct buffer *out, const char *kind, const struct column *columns, const void *record) {
    buffer_add_string(out, kind);
    for (const struct column *column = columns; column->name; column++) {
        const void *value = (const char *)record + column->offset;
        if (column->is_text || *(const int64_t *)value != NOT_TOLD)
            buffer_printf(out, "\t%s=", column->name);
        if (column->is_text)
            add_escaped(out, *(const char *const *)value);
        else if (*(const int64_t *)value != NOT_TOLD)
            buffer_add_decimal(out, *(const int64_t *)value);
    }
    buffer_add_char(out, '\n');
}

void surroundings_write(const struct surroundings *surroundings, struct buffer *out) {
    write_record(out, "survey", survey_columns, &surroundings->survey);
#define WRITE_LIST(list)                                                                                               \
    VECTOR_EACH (record, &surroundings->list)                                                                          \
        write_record(out, #list, list##_columns, record);
    EACH_LIST(WRITE_LIST)
}

static void parse_record(char *line, const struct column *columns, void *record, struct arena *arena) {
    /* No true number comes near it, so sums and differences of damaged ones do not overflow. */
    static const int64_t largest = INT64_C(1) << 56;
    for (const struct column *column = columns; column->name; column++) {
        void *value = (char *)record + column->offset;
        if (column->is_text)
            *(const char **)value = "";
        else
            *(int64_t *)value = NOT_TOLD;
    }
    for (char *text; (text = strsep(&line, "\t"));) {
        const char *name = strsep(&text, "=");
        const struct column *column = columns;
        while (column->name && !string_equals(column->name, name))
            column++;
        if (!text || !column->name)
            continue;
        void *value = (char *)record + column->offset;
        int64_t number = strtoll(text, NULL, 10);
        if (column->is_text)
            *(const char **)value = arena_copy_string(arena, unescape(text));
        else if (number >= 0 && number < largest)
            *(int64_t *)value = number;
    }
}

void surroundings_parse(char *text, struct surroundings *out) {
    for (char *line; (line = strsep(&text, "\n"));) {
        const char *kind = strsep(&line, "\t");
        if (string_equals(kind, "survey")) {
            parse_record(line, survey_columns, &out->survey, &out->texts);
            out->is_known = true;
        }
#define PARSE_LIST(list)                                                                                               \
    if (line && string_equals(kind, #list)) {                                                                          \
        VECTOR_PUSH(&out->list, {0});                                                                                  \
        parse_record(line, list##_columns, VECTOR_LAST(&out->list), &out->texts);                                      \
    }
        EACH_LIST(PARSE_LIST)
    }
}
