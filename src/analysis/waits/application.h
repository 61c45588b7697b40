/*
 * Telling the application's frames from those of its libraries. Where a class was loaded from counts most. Without
 * that, as in a thread dump's text, the names and what calls what decide.
 */
#pragma once

#include "model/threads.h"

/* The youngest frame of the application, or NULL if the stack has only the JDK's and those of known libraries. */
const struct stack_frame *stack_application_frame(const struct stack *stack);
/* `youngest` is the stack's stack_application_frame(), and may be NULL. */
bool frame_is_application(const struct stack_frame *frame, const struct stack_frame *youngest);
/* The frame to name for a thread: the application's, or failing that stack_own_frame(). May be NULL. */
const struct stack_frame *stack_blamed_frame(const struct stack *stack);

/* By its name. */
bool is_jdk_class(const char *name);
/* It is no array, and belongs neither to the JDK nor to a well-known library. */
bool class_may_be_application(const struct klass *klass);

/* The frames of one stack around which it is worth reading. Each may be NULL. */
struct stack_focus {
    const struct stack_frame *own, *application;
    const struct stack_frame *last_shown; /* Of the application's. */
};

struct stack_focus stack_focus_of(const struct stack *stack);
/* Whether a reader who has no time for the whole stack should see this frame. */
bool thread_frame_is_telling(const struct java_thread *thread, struct stack_focus focus, size_t index);
