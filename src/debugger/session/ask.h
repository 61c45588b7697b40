/*
 * Commands and their replies. A cache sends each distinct question once. A reply lives in its cache: the lasting one is
 * for what never changes, and the state for what holds until the JVM runs.
 */
#pragma once

#include "debugger/session/state.h"

struct argument {
    int size; /* Of a number. */
    uint64_t number;
    const char *text;
    const struct buffer *bytes;
};

#define BYTE(value) ((struct argument){.size = 1, .number = (uint8_t)(value)})
#define INT(value) ((struct argument){.size = 4, .number = (uint32_t)(value)})
#define ID(value) ((struct argument){.size = JDWP_ID_SIZE, .number = (value)})
#define TEXT(value) ((struct argument){.text = (value)})
#define BYTES(value) ((struct argument){.bytes = (value)})

#define ARGUMENTS(...)                                                                                                 \
    (struct argument[]){{0}, __VA_ARGS__}, sizeof((struct argument[]){{0}, __VA_ARGS__}) / sizeof(struct argument)

/* None of these waits. ASK may give an earlier reply, SEND always sends, and POST has no use for the reply. */
#define ASK(debugger, cache, command, ...) ask(debugger, cache, command, ARGUMENTS(__VA_ARGS__))
#define SEND(debugger, cache, command, ...) ask_anew(debugger, cache, command, ARGUMENTS(__VA_ARGS__))
#define POST(debugger, command, ...) ((void)ask_anew(debugger, NULL, command, ARGUMENTS(__VA_ARGS__)))
/* Whether ASK would give an earlier reply. */
#define WAS_ASKED(debugger, cache, command, ...) was_asked(debugger, cache, command, ARGUMENTS(__VA_ARGS__))

/*
 * What was read of objects at one stop is mostly read at the next. ask_of_object() is ASK on the state, and notes the
 * question; ask_again() sends those of the last stop, ahead of need.
 */
#define ASK_OF_OBJECT(debugger, command, ...) ask_of_object(debugger, command, ARGUMENTS(__VA_ARGS__))

struct reply *ask(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
                  const struct argument *arguments, size_t count);
struct reply *ask_anew(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
                       const struct argument *arguments, size_t count);
bool was_asked(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
               const struct argument *arguments, size_t count);
struct reply *ask_of_object(struct debugger *debugger, enum jdwp_command command, const struct argument *arguments,
                            size_t count);
void ask_again(struct debugger *debugger);
/*
 * Waits, and turns the JVM's error into words. `body` may be NULL. While the printer lets the host defer, a reply that
 * has not come is an error too.
 */
struct error *await(struct debugger *debugger, struct reply *reply, struct jdwp_reader *body) MUST_USE;
/* For a reply that one can do without. The body reads as zeros if this gives false. */
bool await_if_any(struct debugger *debugger, struct reply *reply, struct jdwp_reader *body);
/* Waits for whatever await() has deferred, and tells whether there was any. */
bool await_deferred(struct debugger *debugger);
/* Later questions are sent again. The old replies stay valid. */
void cache_forget(struct cache *cache);
void cache_free(struct debugger *debugger, struct cache *cache);
