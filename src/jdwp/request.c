#include "jdwp/request.h"

static bool is_event_kind(enum jdwp_event_kind kind) {
    return (kind >= JDWP_EVENT_SINGLE_STEP && kind <= JDWP_EVENT_CLASS_LOAD && kind != JDWP_EVENT_USER_DEFINED) ||
           kind == JDWP_EVENT_FIELD_ACCESS || kind == JDWP_EVENT_FIELD_MODIFICATION ||
           kind == JDWP_EVENT_EXCEPTION_CATCH ||
           (kind >= JDWP_EVENT_METHOD_ENTRY && kind <= JDWP_EVENT_MONITOR_WAITED) || kind == JDWP_EVENT_VM_START ||
           kind == JDWP_EVENT_VM_DEATH;
}

static bool modifier_applies(enum jdwp_modifier_kind modifier, enum jdwp_event_kind kind) {
    bool of_thread = kind == JDWP_EVENT_THREAD_START || kind == JDWP_EVENT_THREAD_DEATH;
    bool of_field = kind == JDWP_EVENT_FIELD_ACCESS || kind == JDWP_EVENT_FIELD_MODIFICATION;
    switch (modifier) {
    case JDWP_MODIFIER_THREAD_ONLY:
        return kind != JDWP_EVENT_CLASS_UNLOAD;
    case JDWP_MODIFIER_CLASS_ONLY:
        return !of_thread && kind != JDWP_EVENT_CLASS_UNLOAD;
    case JDWP_MODIFIER_CLASS_MATCH:
    case JDWP_MODIFIER_CLASS_EXCLUDE:
        return !of_thread;
    case JDWP_MODIFIER_LOCATION_ONLY:
        return of_field || kind == JDWP_EVENT_BREAKPOINT || kind == JDWP_EVENT_SINGLE_STEP ||
               kind == JDWP_EVENT_EXCEPTION;
    case JDWP_MODIFIER_EXCEPTION_ONLY:
        return kind == JDWP_EVENT_EXCEPTION;
    case JDWP_MODIFIER_FIELD_ONLY:
        return of_field;
    case JDWP_MODIFIER_STEP:
        return kind == JDWP_EVENT_SINGLE_STEP;
    case JDWP_MODIFIER_SOURCE_NAME_MATCH:
        return kind == JDWP_EVENT_CLASS_PREPARE;
    case JDWP_MODIFIER_PLATFORM_THREADS_ONLY:
        return of_thread;
    default:
        return true;
    }
}

static enum jdwp_error read_modifier(struct jdwp_reader *reader, struct arena *arena, struct jdwp_modifier *modifier) {
    modifier->kind = jdwp_read_byte(reader);
    switch (modifier->kind) {
    case JDWP_MODIFIER_COUNT:
        modifier->count = jdwp_read_int(reader);
        return modifier->count > 0 ? JDWP_ERROR_NONE : JDWP_ERROR_INVALID_COUNT;
    case JDWP_MODIFIER_CONDITIONAL:
        modifier->count = jdwp_read_int(reader);
        return JDWP_ERROR_NONE;
    case JDWP_MODIFIER_THREAD_ONLY:
    case JDWP_MODIFIER_CLASS_ONLY:
    case JDWP_MODIFIER_INSTANCE_ONLY:
        modifier->id = jdwp_read_id(reader);
        return JDWP_ERROR_NONE;
    case JDWP_MODIFIER_CLASS_MATCH:
    case JDWP_MODIFIER_CLASS_EXCLUDE:
    case JDWP_MODIFIER_SOURCE_NAME_MATCH:
        modifier->pattern = jdwp_read_string(reader, arena);
        return JDWP_ERROR_NONE;
    case JDWP_MODIFIER_LOCATION_ONLY:
        modifier->location = jdwp_read_location(reader);
        return JDWP_ERROR_NONE;
    case JDWP_MODIFIER_EXCEPTION_ONLY:
        modifier->id = jdwp_read_id(reader);
        modifier->caught = jdwp_read_byte(reader);
        modifier->uncaught = jdwp_read_byte(reader);
        return JDWP_ERROR_NONE;
    case JDWP_MODIFIER_FIELD_ONLY:
        modifier->id = jdwp_read_id(reader);
        modifier->field = jdwp_read_id(reader);
        return JDWP_ERROR_NONE;
    case JDWP_MODIFIER_STEP:
        modifier->id = jdwp_read_id(reader);
        modifier->size = jdwp_read_int(reader);
        modifier->depth = jdwp_read_int(reader);
        return modifier->size <= JDWP_STEP_LINE && modifier->depth <= JDWP_STEP_OUT ? JDWP_ERROR_NONE
                                                                                    : JDWP_ERROR_ILLEGAL_ARGUMENT;
    case JDWP_MODIFIER_PLATFORM_THREADS_ONLY:
        return JDWP_ERROR_NONE;
    }
    return JDWP_ERROR_ILLEGAL_ARGUMENT;
}

enum jdwp_error jdwp_read_request(struct jdwp_reader *reader, struct arena *arena, struct jdwp_request *request) {
    *request = (struct jdwp_request){.kind = jdwp_read_byte(reader)};
    request->policy = jdwp_read_byte(reader);
    size_t count = jdwp_read_count(reader, 1);
    if (reader->failed || request->policy > JDWP_SUSPEND_ALL || count > JDWP_MODIFIER_LIMIT)
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    if (!is_event_kind(request->kind))
        return JDWP_ERROR_INVALID_EVENT_TYPE;
    request->modifiers = arena_allocate(arena, count, sizeof *request->modifiers);
    request->modifier_count = count;
    for (size_t i = 0; i < count; i++) {
        enum jdwp_error error = read_modifier(reader, arena, &request->modifiers[i]);
        if (reader->failed || !modifier_applies(request->modifiers[i].kind, request->kind))
            return JDWP_ERROR_ILLEGAL_ARGUMENT;
        if (error)
            return error;
    }
    return JDWP_ERROR_NONE;
}

static void write_modifier(struct buffer *out, const struct jdwp_modifier *modifier) {
    jdwp_write_byte(out, modifier->kind);
    switch (modifier->kind) {
    case JDWP_MODIFIER_COUNT:
    case JDWP_MODIFIER_CONDITIONAL:
        jdwp_write_int(out, modifier->count);
        break;
    case JDWP_MODIFIER_THREAD_ONLY:
    case JDWP_MODIFIER_CLASS_ONLY:
    case JDWP_MODIFIER_INSTANCE_ONLY:
        jdwp_write_id(out, modifier->id);
        break;
    case JDWP_MODIFIER_CLASS_MATCH:
    case JDWP_MODIFIER_CLASS_EXCLUDE:
    case JDWP_MODIFIER_SOURCE_NAME_MATCH:
        jdwp_write_string(out, modifier->pattern);
        break;
    case JDWP_MODIFIER_LOCATION_ONLY:
        jdwp_write_location(out, modifier->location);
        break;
    case JDWP_MODIFIER_EXCEPTION_ONLY:
        jdwp_write_id(out, modifier->id);
        jdwp_write_byte(out, modifier->caught);
        jdwp_write_byte(out, modifier->uncaught);
        break;
    case JDWP_MODIFIER_FIELD_ONLY:
        jdwp_write_id(out, modifier->id);
        jdwp_write_id(out, modifier->field);
        break;
    case JDWP_MODIFIER_STEP:
        jdwp_write_id(out, modifier->id);
        jdwp_write_int(out, modifier->size);
        jdwp_write_int(out, modifier->depth);
        break;
    case JDWP_MODIFIER_PLATFORM_THREADS_ONLY:
        break;
    }
}

void jdwp_write_request(struct buffer *out, const struct jdwp_request *request) {
    jdwp_write_byte(out, request->kind);
    jdwp_write_byte(out, request->policy);
    jdwp_write_int(out, (int32_t)request->modifier_count);
    for (size_t i = 0; i < request->modifier_count; i++)
        write_modifier(out, &request->modifiers[i]);
}

bool jdwp_pattern_matches(const char *pattern, const char *name) {
    size_t length = strlen(pattern);
    if (pattern[0] == '*') {
        size_t name_length = strlen(name);
        return name_length >= length - 1 && !strcmp(name + name_length - (length - 1), pattern + 1);
    }
    if (length && pattern[length - 1] == '*')
        return !strncmp(name, pattern, length - 1);
    return !strcmp(name, pattern);
}

bool jdwp_type_is_nested(const char *inner, const char *outer) {
    size_t length = strlen(outer) - 1;
    if (strncmp(inner, outer, length) != 0 || inner[length] != '$')
        return false;
    const char *name = inner + length + 1;
    return name[strspn(name, "0123456789")] != ';' && !strchr(name, '$');
}
