#include "debugger/session/skipped.h"

#include "debugger/session/state.h"
#include "jdwp/request.h"

pattern_list skipped_split_patterns(const char *text, struct arena *arena) {
    pattern_list patterns = {0};
    for (size_t length; (length = strcspn(text += strspn(text, " "), " ")); text += length)
        VECTOR_PUSH(&patterns, arena_copy_text(arena, text, length));
    return patterns;
}

bool debugger_skips(struct debugger *debugger, const char *class_name) {
    pattern_list patterns = skipped_split_patterns(debugger->skipped, &debugger->state.arena);
    bool skips = false;
    VECTOR_EACH (pattern, &patterns)
        skips |= jdwp_pattern_matches(*pattern, class_name);
    VECTOR_FREE(&patterns);
    return skips;
}

struct error *debugger_set_skipped(struct debugger *debugger, const char *text) {
    pattern_list patterns = skipped_split_patterns(text, &debugger->state.arena);
    struct error *error = NULL;
    VECTOR_EACH (pattern, &patterns) {
        const char *star = strchr(*pattern, '*');
        if (!error && star && (star != strrchr(*pattern, '*') || (star != *pattern && star[1]) || !(*pattern)[1]))
            error = error_new(ERROR_USAGE, "%s is no pattern: give a class's name with a star at one end", *pattern);
    }
    VECTOR_FREE(&patterns);
    TRY(error);
    char *copy = memory_copy_string(text);
    free(debugger->skipped);
    debugger->skipped = copy;
    return NULL;
}

const char *debugger_skipped(const struct debugger *debugger) {
    return debugger->skipped;
}
