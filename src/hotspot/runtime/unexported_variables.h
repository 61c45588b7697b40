/* What the tables do not tell about a JVM in trouble. Its variables are found by their names in .symtab. */
#pragma once

enum {
    /* SafepointSynchronize::_state, from asking the threads to stop until the last has. */
    SAFEPOINT_IS_SYNCHRONIZING = 1,
    SAFEPOINT_IS_SYNCHRONIZED = 2,

    /* In 8 a VMError is an object. Later these are static fields. */
    ERROR_ID_IN_JDK8 = 0,
    ERROR_MESSAGE_IN_JDK8 = 8,
    ERROR_DETAIL_IN_JDK8 = 16,
    ERROR_THREAD_IN_JDK8 = 24,
    ERROR_SIGNAL_INFO_IN_JDK8 = 40,
    ERROR_CONTEXT_IN_JDK8 = 48,
    ERROR_SIZE_IN_JDK8 = 88,
    /* The low byte of a VMError's id, if that is no signal: malloc, mmap and mprotect, and from 24 an arena. */
    ERROR_LAST_OF_NATIVE_MEMORY = 3,
    ERROR_OF_ARENA = 5,

    /* From 17, the heap's capacity and use after the last collection lie up to this many words before _reserved. */
    LAST_COLLECTION_WORDS = 4,
};
