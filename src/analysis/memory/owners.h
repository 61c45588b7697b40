/*
 * The Java objects that own native memory, and the blocks that each owns. Private to this folder. What jloupe knows of
 * the JDK's owners is in owners_jdk.c, and of Netty's in owners_netty.c.
 */
#pragma once

#include "analysis/memory/overview.h"

struct native_owner {
    uint64_t object; /* 0 if it has been collected, and its memory is about to be freed. */
    enum owner_kind kind;
    uint64_t bytes, resident; /* Of its blocks, without what an owner of an earlier kind has. */
    uint64_t direct_bytes;    /* What it counts against the JVM's limit on direct memory. */
};

struct native_block {
    uint64_t start, size; /* It starts at 0 if its place is not known. */
    uint32_t owner;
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

void owner_add(struct owner_search *search, enum owner_kind kind, uint64_t object);
/* To the owner that was added last. */
void owner_add_block(struct owner_search *search, uint64_t start, uint64_t size);
/* Sets each owner's sizes, and takes its blocks out of the resident sets, if there are any. */
void owners_measure(struct owner_search *search, range_list resident[AREA_COUNT]);
void owner_search_free(struct owner_search *search);
