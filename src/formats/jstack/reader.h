/* What the parsers of the three forms share. Private to this folder. */
#pragma once

#include "base/cstring.h"
#include "base/intern.h"
#include "formats/jstack/jstack.h"

#define UNKNOWN "unknown"

/* A thread as its lines have told it so far. */
struct draft {
    struct java_thread thread;
    struct thread_accounting accounting;
    int64_t partner_id, blocker_owner_id; /* 0 for none. */
    bool has_state;
    bool has_stack_pointer; /* In its first line, which only a Java thread has. */
};

/* From the deadlocks at the end of a dump, which name owners that nothing else may. */
struct named_owner {
    uint64_t object, monitor;
    const char *name;
    size_t circle; /* The index of the first in its deadlock. */
};

struct jstack_reader {
    struct warnings *warnings;
    struct dump_series series;
    struct arena *arena;
    struct interner texts, classes, methods, locations, stacks;
    uint32_t location_count;
    size_t thread_count;
    bool has_unreadable_dump;

    const char *file;
    size_t line;

    /* The dump that is being read, if `is_in_dump`. */
    bool is_in_dump;
    struct dated_dump dated;
    VECTOR(struct draft) drafts;
    VECTOR(struct named_owner) named_owners;
    size_t circle;
    const char *gap; /* How threads came to be missing from it, or NULL. */

    /* The thread that is being read: the last draft, or else NULL. */
    struct draft *draft;
    VECTOR(struct stack_frame) frames;
    VECTOR(struct lock) locks;
};

/* Each ends the one before it. */
void dump_begin(struct jstack_reader *reader);
struct draft *thread_begin(struct jstack_reader *reader, const char *name, size_t length);
/* These do nothing outside of one. */
void dump_end(struct jstack_reader *reader);
void thread_end(struct jstack_reader *reader);

/* Such as "a.B.run(java.base@21/B.java:7)" or "java.base/a.B.run(B.java:7)". False if the text is no frame. */
bool thread_add_frame(struct jstack_reader *reader, const char *text);
/* Whether its oldest frame so far is one that threads start with. */
bool thread_seems_whole(const struct jstack_reader *reader);
/* To the last frame. It is valid until the next is added. */
struct lock *thread_add_lock(struct jstack_reader *reader, enum lock_kind kind);
/* `text` is such as "a.B@1f2e3d". The hash code stands in for the address. */
void lock_set_identity(struct jstack_reader *reader, struct lock *lock, const char *text, size_t length);
/* `text` starts with a name of Thread.State. Does nothing if it does not. */
void thread_set_state(struct draft *draft, const char *text);

const char *reader_keep(struct jstack_reader *reader, const char *text, size_t length);
struct klass *reader_class(struct jstack_reader *reader, const char *name, size_t length);
/* Such as "21.0.2+13-LTS", "1.6.0_03-b05", or HotSpot's own "25.91-b14". */
void dump_set_version(struct jstack_reader *reader, const char *text, size_t length);
/* Begins a dump of Thread.dump_to_file. */
void dump_begin_of_jdk(struct jstack_reader *reader, const char *process, const char *time, const char *version);

/* Completes what the lines of a thread leave open, from its frames and locks. */
void draft_complete(struct jstack_reader *reader);
/* Sets partners and the owners of locks. The dump has its threads, which are the drafts that `order` lists. */
void dump_link(struct jstack_reader *reader, const struct draft *const *order);

/* The text is changed. */
struct error *lines_read(struct jstack_reader *reader, char *text, size_t size) MUST_USE;
/* A line of a thread in either text form, without its prefix and indent. False if it is none. */
bool thread_read_line(struct jstack_reader *reader, const char *line);
/* Reads a thread's first line in jstack's form. `name_end` is the closing quote. */
void thread_read_heading(struct draft *draft, const char *name_end);

/* The lines of one JSON document. */
struct json_reading {
    struct json_tokener *tokener; /* NULL outside of one. */
    size_t size;
};

/* Begins a document if none is open. Adds the dump once it is whole, and moves `*text` past what it has taken. */
struct error *json_read_more(struct jstack_reader *reader, struct json_reading *reading, const char **text) MUST_USE;
void json_give_up(struct json_reading *reading);

/* Where the text goes on after this start, or NULL if it starts otherwise. */
static inline const char *text_after(const char *text, const char *start) {
    return string_starts_with(text, start) ? text + strlen(start) : NULL;
}

/* The same for the first place that has it. */
static inline const char *text_after_any(const char *text, const char *part) {
    const char *found = strstr(text, part);
    return found ? found + strlen(part) : NULL;
}
