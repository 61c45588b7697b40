/*
 * Recognising libraries. A class is known by the end of its name, since shaded copies have other packages before it.
 * Names of fields are string literals, as for objects_get().
 */
#pragma once

#include "analysis/waits/source.h"

/* A method, by a part of its class's name and the start of its own. */
struct method_pattern {
    const char *holder, *name;
};

/* The class, or the nearest that it extends, whose name ends so. NULL if there is none, and for NULL. */
const struct klass *klass_find_ancestor(const struct klass *klass, const char *ending);
bool object_is_like(struct objects *objects, uint64_t object, const char *ending);
bool object_has_field(struct objects *objects, uint64_t object, const char *name);
/* The first name of a list with NULL at its end that is no field of the object. NULL if it has all. */
const char *object_lacks_field(struct objects *objects, uint64_t object, const char *const *names);
/* A field that is a number, or refers to a boxed or atomic one. */
int64_t object_number(struct objects *objects, uint64_t object, const char *name);
/* A field that is a String, cut to the length of a name and put into the arena. NULL if it is none. */
const char *reader_text(struct wait_reader *reader, uint64_t object, const char *name);

/* A list of patterns ends with an empty one. It must be static, since answers are remembered by its address. */
bool frame_matches(const struct stack_frame *frame, const struct method_pattern *patterns);
/* The index of the youngest frame that matches, among the first `depth`. SIZE_MAX if there is none. */
size_t stack_match(const struct stack *stack, size_t depth, const struct method_pattern *patterns);
/* Whether its method is called for one request of a server, by its parameters. */
bool frame_handles_request(const struct stack_frame *frame);
bool stack_has_request_handler(const struct stack *stack);
/* The index of the youngest Java frame that is not the JDK's; the count of frames if there is none. */
size_t stack_first_outside_jdk(const struct stack *stack);

/* Says that waits of this kind are not fully checked, because a version of a library lacks what is expected of it. */
void reader_doubt_version(struct wait_reader *reader, enum wait_kind kind, const char *library, const char *missing);
/* The same for any reason. */
void reader_doubt(struct wait_reader *reader, enum wait_kind kind, const char *reason);
