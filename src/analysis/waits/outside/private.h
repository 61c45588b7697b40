/*
 * What the files of this folder share. The stack says what a thread does, the objects in its frames or its system call
 * say to which descriptor, and the surroundings say what is at the other end. Texts go into the reader's arena.
 */
#pragma once

#include "analysis/phrases.h"
#include "analysis/waits/nearby.h"
#include "base/cstring.h"

enum operation {
    OPERATION_NONE,
    OPERATION_READ,
    OPERATION_WRITE,
    OPERATION_CONNECT,
    OPERATION_ACCEPT,
    OPERATION_SELECT,
    OPERATION_LOCK,
    OPERATION_OPEN,
    OPERATION_LOOK_UP,
    OPERATION_AWAIT_CHILD,
};

/* Why a thread reads, as far as the code of its frames tells. */
struct intent {
    bool listens;        /* It reads in the standing loop of its thread, which asks for nothing in each round. */
    bool has_asked;      /* A frame has sent something before this read. For one that listens: before its loop. */
    bool has_just_asked; /* And has read nothing since. */
    bool repeats;        /* It asks from its thread's standing loop, as a long poll does. */
    bool awaits_work;    /* A frame is named as a call that the server answers only once it has something. */
    bool is_opening;     /* It is setting up a connection, so the server may be the first to speak. */
    bool is_handshake;   /* Of TLS. */
    bool is_in_body;     /* Of a message whose length has been announced. */
    bool is_in_stream;   /* An answer has begun, and may never be meant to end. */
    bool has_started_child;
};

/* One thread in one operation. */
struct io_wait {
    const struct java_thread *thread;
    enum operation operation;
    bool is_on_socket;
    int64_t descriptor;           /* Or NOT_TOLD. */
    const struct open_file *file; /* These pointers are NULL where the evidence does not tell. */
    const struct blocked_call *call;
    const char *host, *address; /* Of the peer, by the Java objects. A file's address is its path. */
    int64_t child;              /* Its id in the JVM's pid namespace, or 0. */
    bool is_timed;
    double timeout; /* In seconds; 0 if there is none, or it is not known. */
    const struct intent *intent;
};

typedef VECTOR(struct io_wait) io_wait_list;

struct outside {
    struct wait_reader *reader;
    struct objects *objects;
    struct arena *arena;
    const struct surroundings *known;
    io_wait_list waits;
    struct map intent_by_stack;
    struct map descriptor_objects; /* From a number to its java.io.FileDescriptor, once one has been asked for. */
    bool has_descriptor_objects;
};

/* How long a wait that normal work has too must stand still, where the kernel keeps no time for it. */
#define STILL_SECONDS 1.5

/* Each appends to `waits`. The second finds the threads that another would wake for a socket. */
void operations_read(struct outside *outside);
void replies_read(struct outside *outside);
/* Puts what event loops keep for each of their sockets under its descriptor. */
void event_loops_list_states(struct outside *outside, struct map *out);
/* It lasts as long as the arena. */
const struct intent *intent_of(struct outside *outside, const struct java_thread *thread);

/* These make things of the waits that are theirs. */
void sockets_add_things(struct outside *outside);
/* Words and judges a thing as if it stood for this one wait on a socket. */
void sockets_describe(struct outside *outside, const struct io_wait *io, struct thing *thing);
void lookup_add_thing(struct outside *outside, const struct io_wait *io);
void child_add_thing(struct outside *outside, const struct io_wait *io);
void file_add_thing(struct outside *outside, const struct io_wait *io);
void native_mutexes_add_things(struct outside *outside);
/* Makes a thing of each listener whose queue nobody takes from. */
void listeners_add_things(struct outside *outside);
/* Sets the graph's `first_clientele`. */
void clients_read(struct outside *outside);
/* Adds to the words for a database's answer, if its waiter holds up a transaction on another connection. */
void transactions_tell(struct outside *outside, struct thing *answer);

/* Makes the thread wait for the thing of that identity. Returns the thing if it is new and wants its words, or NULL. */
struct thing *outside_await(struct outside *outside, const struct io_wait *io, uint64_t identity);
/* Appends a sentence to the thing's details. Takes NULL. */
void outside_add_detail(struct outside *outside, struct thing *thing, const char *sentence);
/* Appends the threads that have the stream or socket of a descriptor at hand, the nearest first. */
void outside_list_holders(struct outside *outside, int64_t descriptor, holding_list *out);
/* The first of those that is neither idle nor waits for `thing`. */
const struct java_thread *outside_user_of(struct outside *outside, int64_t descriptor, const struct thing *thing);

/* What keeps another process, with its descendants, from going on. */
struct blockage {
    enum blockage_kind {
        BLOCKAGE_NONE,   /* It is at work, or waits for something that is no fault. */
        BLOCKAGE_UNFED,  /* It reads from a pipe that this JVM would have to write to or close. */
        BLOCKAGE_LOCKED, /* Out of a file. */
        BLOCKAGE_STOPPED,
        BLOCKAGE_UNREAD, /* It writes to a full pipe that this JVM would have to read. */
    } kind;
    const struct neighbour *culprit;
    const struct open_file *own_end; /* Of such a pipe. */
    const char *activity;            /* The culprit's, such as "stopped by a signal". May be NULL without a kind. */
    bool is_at_work, is_napping;
    uint64_t progress;
};

struct blockage blockage_of(struct outside *outside, const struct neighbour *process);
/* Such as "That process is sleeping."; NULL if nothing is known. */
const char *blockage_sentence(struct outside *outside, const struct neighbour *process,
                              const struct blockage *blockage);
/* Another descriptor of the same pipe or socket that lacks the given access; NULL if there is none. */
const struct open_file *far_end_of(const struct surroundings *known, const struct open_file *near, int64_t access);
/* Such as "process 812 (seq)". */
const char *phrase_process(struct outside *outside, int64_t process);
/* Such as "standard output", or NULL for a descriptor above 2. */
const char *phrase_standard_stream(int64_t descriptor);

static inline uint64_t outside_key(const char *kind, const char *name) {
    return hash_word(hash_bytes(kind, strlen(kind))) + hash_bytes(name, strlen(name));
}
