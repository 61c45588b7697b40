/* The layouts behind the figures of memory, which no table tells. Each record is checked before it is believed. */
#pragma once

enum {
    /* A ClassLoaderData has its metaspace after its loader, and in 8 after its list of dependencies too. */
    METASPACE_AFTER_LOADER = 8,
    METASPACE_AFTER_LOADER_IN_JDK8 = 16,
    /* That has a part for classes after the one for all else. Both follow a lock and a type, which 8 lacks. */
    METASPACE_PARTS = 16,

    /* An elastic part has its list of chunks among its first words. Those before it change with the release. */
    ELASTIC_PART_WORDS = 5,
    ELASTIC_CHUNK_BASE = 0,
    ELASTIC_CHUNK_USED_WORDS = 8,
    ELASTIC_CHUNK_COMMITTED_WORDS = 16,
    ELASTIC_CHUNK_STATE = 25,
    ELASTIC_CHUNK_NODE = 32,
    ELASTIC_CHUNK_NEXT = 48,
    ELASTIC_CHUNK_IS_IN_USE = 1,
    ELASTIC_CHUNK_MOST_WORDS = 1 << 21,

    /* An older part has one list of chunks there, or in 8 one for each size. A chunk starts with its own header. */
    OLD_PART_LISTS = 16,
    OLD_PART_LISTS_IN_JDK8 = 4,
    OLD_CHUNK_WORDS = 0,
    OLD_CHUNK_NEXT = 8,
    OLD_CHUNK_NODE = 24,
    OLD_CHUNK_TOP = 32,

    /* Chunks are cut from nodes, each of which is one reservation and starts with the link to another. */
    NODE_NEXT = 0,
    NODE_BYTES = 256,

    /* A CodeHeap has these after its segment size: how many segments it has ever used, and its free blocks. */
    CODE_HEAP_SEGMENTS_AFTER_SHIFT = 8,
    CODE_HEAP_FREE_LIST_AFTER_SHIFT = 16,

    SPARE_ERRORS = 4, /* PreallocatedOutOfMemoryErrorCount, which only a debug build can change. */
    INVOCATION_COUNT_SHIFT_IN_JDK8 = 3,

    /* A log of events has its names within its first bytes. Then come its length, an index, a count and its records. */
    EVENT_LOG_BYTES = 320,
    EVENT_LOG_COUNT = 8,
    EVENT_LOG_RECORDS = 16,
    /* A record has a time, a thread, a pointer to its text, and that text. */
    EVENT_TEXT = 24,
    LONGEST_EVENT = 1100,
    MOST_EVENTS = 1000,
};
