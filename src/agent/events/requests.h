/*
 * The table of event requests. They change only with the gate locked, so callbacks read them with no lock. A request is
 * counted: the table has one reference until it is cleared, and each match another.
 */
#pragma once

#include "agent/jvm/landmarks.h"
#include "agent/state/threads.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "jdwp/request.h"

#include <stdatomic.h>

/* A modifier with its ids resolved. */
struct filter {
    enum jdwp_modifier_kind kind;
    atomic_int count;
    jobject object; /* The thread, type or instance; for a field or location, the declaring type. Global, or NULL. */
    char *pattern;
    jmethodID method;
    jlocation index;
    jfieldID field;
    bool is_static;
    bool caught;
    bool uncaught;
    enum jdwp_step_size size;
    enum jdwp_step_depth depth;
};

struct request {
    int32_t id;
    enum jdwp_event_kind kind;
    enum jdwp_suspend_policy policy;
    struct filter *filters;
    size_t filter_count;
    struct thread_state *thread; /* The only one that can match, if any. */

    /* An event that waits to be sent keeps the struct, but only the fields above `filters` and this group. */
    struct condition *condition; /* NULL unless it came from Jloupe.SetBreakpoint. */
    void (*free_condition)(struct condition *condition);
    atomic_int references;
    bool is_cleared;
    bool is_superseded; /* It is cleared only because a redefinition has moved it to another struct. */
    atomic_bool is_expired;
    _Atomic int64_t passes; /* How many more hits go unreported. See Jloupe.PassHits. */

    int64_t passes_at_last_reply;
    bool is_once_per_call;          /* A breakpoint that a loop's jump back to it does not hit. */
    struct landmark landmark;       /* Of a breakpoint, in the code that the debugger meant. */
    struct buffer condition_source; /* As it came, to be read again for new code. */

    /* Takes down whatever serves the request, when it is cleared. */
    void (*deactivate)(JNIEnv *env, struct request *request);
    bool is_plain; /* Its plain event is on: the JVMTI event of its own kind, as against breakpoints that stand in. */
    size_t position;
    VECTOR(uint64_t) site_keys;
    struct plan *plan;
    struct step *step;
};

typedef VECTOR(struct request *) request_list;

/* Gives an allocated request its id, and takes over one reference to it. */
void requests_enlist(JNIEnv *env, struct request *request);
/* Frees one that was never enlisted. */
void requests_discard(JNIEnv *env, struct request *request);
/* Returns a copy without the condition, which takes the old struct's place. */
struct request *requests_supersede(struct request *old);
/* NULL if there is none. */
struct request *requests_find(int32_t id);
void requests_clear(JNIEnv *env, struct request *request);
void requests_clear_all(JNIEnv *env);
/* Drops one reference. For any thread, also outside the gate. */
void requests_release(struct request *request);

/* Both kinds of method exit are listed as the plain one. Class prepare requests are in prepare_index.h. */
request_list *requests_of_kind(enum jdwp_event_kind kind);
/* Goes up with every change to what is requested, and how. */
unsigned requests_generation(void);
/* For a change that these functions have not made. */
void requests_note_change(void);

/* The first of that kind, or NULL. */
struct filter *request_filter(const struct request *request, enum jdwp_modifier_kind kind);
/* Turns the request's own JVMTI event on or off. */
void request_set_plain(JNIEnv *env, struct request *request, bool is_plain);
