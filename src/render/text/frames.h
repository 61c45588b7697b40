/* Frames and locks in jstack's words. */
#pragma once

#include "analysis/wording.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "model/threads.h"

/* Remembers each location's line, since a million threads share a few hundred. A zeroed struct is ready. */
struct frame_lines {
    struct arena arena;
    VECTOR(const char *) by_index;
    struct stack_lines {
        const struct stack *stack;
        struct buffer text;
        VECTOR(size_t) starts; /* Of each frame, and the end. */
    } recent[16];
};

/* Such as "\tat Foo.bar(Foo.java:12)\n". */
const char *frame_line(struct frame_lines *lines, const struct location *location);
/* The lines of the frames from `first` up to `end`. The stack must outlive `lines`. */
void add_frame_lines(struct buffer *text, struct frame_lines *lines, const struct stack *stack, size_t first,
                     size_t end);
/* Such as "Foo.bar(Foo.java:12)" or "read+0x4c (libc.so.6)". */
const char *frame_description(struct frame_lines *lines, const struct location *location);
/* "java", "native" or "stub". */
const char *frame_kind_name(const struct location *location);
void frame_lines_free(struct frame_lines *lines);

/* Such as "\t- locked <0x...> (a Foo)\n". `address_text` replaces the address if it is not NULL. */
void add_lock_line(struct buffer *text, const struct lock *lock, const char *address_text);
