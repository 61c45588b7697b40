/*
 * What a process is connected to, as the kernel tells it: descriptors, sockets, the calls that its threads are blocked
 * in, and the processes at the other ends. A zeroed struct knows nothing. A number that is not known is NOT_TOLD, and
 * no text is NULL. Process and thread ids are those of whoever read them.
 */
#pragma once

#include "base/arena.h"
#include "base/process_limits.h"
#include "base/vector.h"

enum {
    NOT_TOLD = -1
};

struct open_file {
    int64_t process, number;
    int64_t inode;    /* Of a socket or of a pipe without a name; else 0. */
    int64_t access;   /* O_RDONLY, O_WRONLY or O_RDWR. Told for pipes, and for what a call is blocked on. */
    const char *path; /* Or "pipe:[123]", "socket:[123]", "anon_inode:[eventpoll]". */
};

struct socket_facts {
    int64_t inode;
    const char *protocol;       /* "tcp", "udp" or "unix". */
    const char *state;          /* "ESTABLISHED", "LISTEN", "SYN_SENT", "CLOSE_WAIT"... */
    const char *local, *remote; /* "10.0.0.7:5432", "[::1]:80", a path, or empty. */
    int64_t is_accepted;        /* The other end has opened the connection. */
    int64_t unread, unsent;     /* In bytes. Of a listener: the connections in its queue, and the room there. */
    int64_t ms_since_received, ms_since_sent; /* Of data, or since the connection was made. */
    int64_t bytes_received, bytes_delivered;
    int64_t retransmits; /* Of what is unacknowledged now. */

    /* These are told if the other end is in the same network namespace. */
    int64_t peer;     /* Its inode, or 0 while nobody has accepted it. */
    int64_t listener; /* The inode of the socket that listens at the remote address. */
    int64_t peer_unread;
};

/* Stored captures depend on the values. */
enum call_kind {
    CALL_OTHER,
    CALL_READ,
    CALL_WRITE,
    CALL_CONNECT,
    CALL_ACCEPT,
    CALL_EVENTS, /* On several descriptors. Its own is that of the epoll set, if it uses one. */
    CALL_LOCK,
    CALL_CHILD,
    CALL_SLEEP,
    CALL_OPEN,
    CALL_MUTEX /* Of the C library, with a known owner. */
};

/* Of the process itself, only calls that can wait for something outside are listed. */
struct blocked_call {
    int64_t thread, process;
    int64_t kind; /* enum call_kind */
    int64_t descriptor;
    int64_t timeout_ms; /* What is left of it; 0 for none. */
    int64_t is_uninterruptible;
    int64_t wakeups, bytes;     /* In the thread's life: how often it has slept, and what it has read and written. */
    int64_t lock_holder;        /* A process. */
    int64_t mutex, mutex_owner; /* Its address, and a thread's id in the process's own pid namespace. */
};

/* A descriptor of the process in one of its epoll sets. */
struct watched_file {
    int64_t number, set;
};

/* A descendant, or a process at the other end of a pipe, socket or file lock. */
struct neighbour {
    int64_t process, parent;
    int64_t inner_id; /* In its own pid namespace. */
    int64_t is_descendant;
    int64_t state; /* As in ps: 'R', 'S', 'T'... */
    int64_t bytes; /* That it has read and written. */
    const char *name;
    int64_t age_ms;
};

/* Listed only for a process whose cgroup has been throttled. */
struct thread_time {
    int64_t thread, cpu_us;
    const char *name;
};

/* Listed only for a process with so many threads that they may be a leak. */
struct thread_age {
    int64_t thread, ms;
};

struct surroundings {
    struct process_limits limits;
    bool is_known; /* False if only the limits may be. */
    struct surroundings_survey {
        int64_t process;
        int64_t clock_ms;      /* Only differences have a meaning. */
        int64_t has_all_peers; /* Every process could be searched for the other ends. */
        int64_t calendar_ms;   /* Since 1970, as System.currentTimeMillis() gives it. */
    } survey;
    VECTOR(struct open_file) files;      /* Sorted by process and number. Of other processes, only some. */
    VECTOR(struct socket_facts) sockets; /* Sorted by inode. */
    VECTOR(struct blocked_call) calls;   /* Sorted by thread. */
    VECTOR(struct watched_file) watched; /* Sorted by number. */
    VECTOR(struct neighbour) neighbours; /* Sorted by process. */
    VECTOR(struct thread_time) times;    /* Sorted by thread. */
    VECTOR(struct thread_age) ages;      /* Sorted by thread. */
    struct arena texts;
};

/* Puts the lists into the order that the look-ups need. */
void surroundings_sort(struct surroundings *surroundings);
void surroundings_free(struct surroundings *surroundings);

/* Each gives NULL if there is none. */
const struct open_file *surroundings_file(const struct surroundings *surroundings, int64_t process, int64_t number);
const struct socket_facts *surroundings_socket(const struct surroundings *surroundings, int64_t inode);
const struct blocked_call *surroundings_call(const struct surroundings *surroundings, int64_t thread);
const struct watched_file *surroundings_watched(const struct surroundings *surroundings, int64_t number);
const struct neighbour *surroundings_neighbour(const struct surroundings *surroundings, int64_t process);
const struct thread_time *surroundings_time(const struct surroundings *surroundings, int64_t thread);
const struct thread_age *surroundings_age(const struct surroundings *surroundings, int64_t thread);

bool open_file_is_pipe(const struct open_file *file);
bool open_file_is_socket(const struct open_file *file);
