/*
 * The arguments and local variables of a thread's frames. A value is never guessed. One that cannot be told says so in
 * its state. All of it needs a pause. What a reader gives lives until it is closed, and any other value as long as the
 * snapshot.
 */
#pragma once

#include "hotspot/heap/object.h"
#include "hotspot/threads/platform_thread.h"
#include "hotspot/threads/thread_dump.h"
#include "model/values.h"

struct locals_reader;

/* Use it under the pause in which the threads were read. */
struct locals_reader *locals_reader_open(struct vm *vm);
/* As thread_frames_keep_to(), for a sample. Frames may then have a `guess`. */
void locals_reader_keep_to(struct locals_reader *reader, const struct platform_thread *thread);
/* Frees all that it has returned. */
void locals_reader_close(struct locals_reader *reader);
/* `frame` is an index into the thread's stack. Reading one thread's frames in a row is fastest. */
struct frame_locals locals_read(struct locals_reader *reader, const struct java_thread *thread, size_t frame);
/* The same without the table of variables, so with those too that the compiler has added, as for a for-each loop. */
struct frame_locals locals_read_slots(struct locals_reader *reader, const struct java_thread *thread, size_t frame);

/* Whether the method was compiled without -g, and has locals besides `this`. */
bool method_has_nameless_locals(struct vm *vm, const struct method *method, bool has_this);

/* `object` is the class's mirror for a static field. */
struct local_value value_of_field(struct vm *vm, uint64_t object, const struct java_field *field);
/* `type` is the first letter of the elements' descriptor. */
struct local_value value_of_element(struct vm *vm, struct java_array array, uint64_t index, char type);
/* Appends the text of a scalar-replaced java.lang.String. False if part of it is missing. */
bool replaced_add_string(struct vm *vm, const struct replaced_object *string, struct buffer *text);
