/* The constants of jloupe's vendor command set, which docs/reference/agent-protocol.md describes. */
#pragma once

enum {
    JDWP_JLOUPE_PROTOCOL = 1,
    /* The request id in the events that Jloupe.WatchRedefinitions asks for. */
    JDWP_REDEFINITION_REQUEST = -1,
};

/* The reply to Jloupe.Version says which of these the server has. */
enum jdwp_feature {
    JDWP_FEATURE_SET_BREAKPOINT = 1,
    JDWP_FEATURE_STACK_GROUPS = 2,
    JDWP_FEATURE_READ_ONLY = 4, /* Nothing runs or changes: the server shows a core. */
    JDWP_FEATURE_WATCH_REDEFINITIONS = 8,
    JDWP_FEATURE_PASS_HITS = 16,
    JDWP_FEATURE_ONCE_PER_CALL = 32,
};

enum jdwp_note_kind {
    JDWP_NOTE_LOG = 1,
    JDWP_NOTE_CONDITION_FAILED = 2,
    JDWP_NOTE_WARNING = 3,
    JDWP_NOTE_DISABLED = 4,
    JDWP_NOTE_DROPPED = 5,
};
