/* The steps of reading the surroundings of a process. Each adds to lists that it leaves unsorted. */
#pragma once

#include "base/map.h"
#include "target/surroundings.h"

/* Appends all of a process's, or with `paths` only those whose hash_of_text() is a key there. */
bool descriptors_read(pid_t process, pid_t live_thread, const struct map *paths, struct surroundings *out);
/* Tells `access`. */
void descriptor_read_access(pid_t live_thread, struct open_file *file);
/* Of each epoll set among the files of the surveyed process. */
void descriptors_read_watched(pid_t live_thread, struct surroundings *out);

/* With `lists_any`, also a call that waits for nothing outside, if it is the first thread's. */
void calls_read(pid_t process, bool lists_any, struct surroundings *out);
/* Tells `lock_holder` of the calls so far. */
void calls_read_lock_holders(struct surroundings *out);
/* What a process, or a thread under "task/ID/io", has read and written. */
int64_t io_bytes_read(pid_t process, const char *name);

typedef VECTOR(struct socket_facts) socket_list;

/* A socket of which nothing but this is told. `state` is the kernel's number. */
struct socket_facts socket_facts_new(int64_t inode, const char *protocol, unsigned state);
/* `address` has 4 or 16 bytes, in the network's order. */
const char *socket_address_text(struct arena *arena, const void *address, size_t size, unsigned port);
/*
 * Both append all of one protocol in the process's network namespace. The first says more, and can be refused. For a
 * Unix listener it puts the inodes of the sockets in its queue into `remote`, each after a space.
 */
bool sockets_ask_kernel(int netlink, const char *protocol, struct arena *arena, socket_list *out);
void sockets_read_tables(pid_t process, const char *protocol, struct arena *arena, socket_list *out);
/* A socket for sockets_ask_kernel(), or -1. */
int sockets_open_netlink(pid_t process);
/* Adds those that the files so far are, with their listeners. */
void sockets_read(pid_t process, struct surroundings *out);

void neighbours_add_descendants(struct surroundings *out);
/* Adds those at the other ends of what may be waited for. The lists must be sorted. */
void neighbours_add_peers(struct surroundings *out);

void surroundings_write(const struct surroundings *surroundings, struct buffer *out);
/* Takes the text apart. It skips what it does not know. */
void surroundings_parse(char *text, struct surroundings *out);

static inline uint64_t hash_of_text(const char *text) {
    return hash_bytes(text, strlen(text));
}
