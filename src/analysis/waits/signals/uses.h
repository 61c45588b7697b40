/*
 * What the code of a program does with the object in a field, whether or not a thread runs that code. It tells a queue
 * that has a consumer from one that is a pool, and a permit that a method returns itself from one that is handed on.
 * Private to this folder.
 */
#pragma once

#include "analysis/waits/inventory.h"

/* Each lists the starts of methods' names, as for name_starts_with_any(). */
struct usage {
    const char *type;   /* The ends of the names of the types by which the object is called. */
    const char *taking; /* What uses up what the object has: " acquire tryAcquire". */
    const char *trying; /* Those of them that can give up. */
    const char *giving; /* What makes more. */
};

enum deed {
    DEED_TAKES = 1,
    DEED_TRIES = 2,
    DEED_TRIES_FOR_A_TIME = 4,
    DEED_GIVES = 8,
    DEED_WAITS_TO_GIVE = 16, /* As a consumer waits for the next item. */
};

/* A method that does something with the object, itself or by the methods that it calls. */
struct use {
    const struct method *method;
    unsigned deeds, deeds_in_loop;
    uint32_t first_taking, first_giving, last_giving; /* The bcis of such calls. */
    bool is_called;                                   /* By another use. */
    bool passes_object;                               /* To other code, which may use it later. */
};

typedef VECTOR(struct use) use_list;

/*
 * The possession has a field. It searches the classes nested with its holder and, unless `is_private`, its package.
 * Returns false if the package has too many classes, so that code which names the field may have been left out.
 */
bool uses_find(struct wait_reader *reader, const struct possession *possession, const struct usage *usage,
               bool is_private, use_list *out);
/* Whether the thread is in that method, and has yet to give what it has taken there. */
bool use_is_owed_by(struct wait_reader *reader, const struct use *use, const struct java_thread *thread);
/* The youngest frame of that method, or NULL. */
const struct stack_frame *stack_find_method(const struct stack *stack, const struct method *method);
/* Whether some thread is in that method. */
bool method_is_running(const struct thread_dump *dump, const struct method *method);
