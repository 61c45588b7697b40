/* The body of EventRequest.Set, and the patterns in it. What is read is untrusted. Nothing here is global. */
#pragma once

#include "jdwp/packet.h"

enum {
    JDWP_MODIFIER_LIMIT = 65536
};

struct jdwp_modifier {
    enum jdwp_modifier_kind kind;
    int32_t count;  /* COUNT, or the expression id of CONDITIONAL. */
    uint64_t id;    /* The thread, type or object of the kinds that name one. */
    uint64_t field; /* FIELD_ONLY. */
    const char *pattern;
    struct jdwp_location location;
    bool caught;
    bool uncaught;
    enum jdwp_step_size size;
    enum jdwp_step_depth depth;
};

struct jdwp_request {
    enum jdwp_event_kind kind;
    enum jdwp_suspend_policy policy;
    size_t modifier_count;
    struct jdwp_modifier *modifiers;
};

/* Checks all that can be checked without a JVM. The modifiers and their patterns live in the arena. */
enum jdwp_error jdwp_read_request(struct jdwp_reader *reader, struct arena *arena, struct jdwp_request *request);
void jdwp_write_request(struct buffer *out, const struct jdwp_request *request);

/* A pattern is exact, or has a star at one end. */
bool jdwp_pattern_matches(const char *pattern, const char *name);
/* For ReferenceType.NestedTypes, by signatures. Members and local classes count; anonymous and deeper ones do not. */
bool jdwp_type_is_nested(const char *inner, const char *outer);
