/* The kinds of finding. Each has one check, and a name in why/findings.c. */
#pragma once

enum finding_kind {
    FINDING_CRASH,
    FINDING_SAFEPOINT,
    FINDING_FULL_HEAP,
    FINDING_DEADLOCK,
    FINDING_CLASS_DEADLOCK,
    FINDING_ENDED_OWNER,
    FINDING_STARVED_EXECUTOR,
    FINDING_NO_CARRIER,
    FINDING_LOCK_QUEUE,
    FINDING_EXHAUSTED_POOL,
    FINDING_NEVER_WOKEN,
    FINDING_EXIT,
    FINDING_KINDS
};
