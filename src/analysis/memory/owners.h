/*
 * The Java objects that own native memory, and the blocks that each owns. Private to this folder. What jloupe knows of
 * the JDK's owners is in owners_jdk.c, and of Netty's in owners_netty.c.
 */
#pragma once

#include "analysis/heap/routes.h"
#include "analysis/memory/overview.h"

struct native_owner {
    uint64_t object; /* 0 if it has been collected, and its memory is about to be freed. */
    enum owner_kind kind;
    uint64_t bytes, resident; /* Of its blocks, without what an owner of an earlier kind has. */
    uint64_t direct_bytes;    /* What it counts against the JVM's limit on direct memory. */
    /* Of a handle, the field that has the address. */
    const struct klass *handle_class;
    const struct java_field *handle_field;
};

struct native_block {
    uint64_t start, size; /* It starts at 0 if its place is not known. */
    uint32_t owner;
    uint64_t written; /* So much is known to have been written, though in a core zeros look like untouched memory. */
};

struct owner_search {
    struct heap *heap;
    struct objects *objects;
    const struct memory_account *account; /* May be NULL. */
    VECTOR(struct native_owner) owners;
    VECTOR(struct native_block) blocks[OWNER_KINDS];
    struct map seen; /* Streams and arenas that an object and its cleaner both lead to. */
    bool is_estimate[OWNER_KINDS];
    uint64_t netty_free_bytes; /* In the pools' chunks. */
};

/* Looks at one reachable object. */
typedef void owner_reader(struct owner_search *search, uint64_t object);

/* NULL if objects of the class lead to no native memory. */
owner_reader *jdk_owner_reader(const struct klass *klass);
owner_reader *netty_owner_reader(const struct klass *klass);
/* Netty counts the memory that it allocates without a cleaner by itself. False if it does not. */
bool netty_read_limit(struct heap *heap, uint64_t *used, uint64_t *limit);
/* It needs the account. */
void owners_find_handles(struct owner_search *search, const struct routes *routes);
/* Puts an owner that is reached through a cleaner down to the object that the cleaner watches. */
void owners_look_behind_cleaners(struct owner_search *search, const struct routes *routes);

bool is_jdks_class(const struct klass *klass);
uint64_t owner_referent(struct owner_search *search, uint64_t reference);
void owner_add(struct owner_search *search, enum owner_kind kind, uint64_t object);
/* To the owner that was added last. */
void owner_add_block(struct owner_search *search, uint64_t start, uint64_t size);
void owner_add_written_block(struct owner_search *search, uint64_t start, uint64_t size, uint64_t written);
/* Sets each owner's sizes, and takes its blocks out of the resident sets, if there are any. */
void owners_measure(struct owner_search *search, range_list resident[AREA_COUNT]);
void owner_search_free(struct owner_search *search);
