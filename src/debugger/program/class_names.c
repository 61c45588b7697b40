#include "debugger/program/class_names.h"

#include <string.h>

static bool is_separator(char character) {
    return character == '.' || character == '$';
}

static bool matches_up_to(const char *given, const char *name, size_t end) {
    size_t length = strlen(given);
    if (length > end || (length < end && !is_separator(name[end - length - 1])))
        return false;
    name += end - length;
    for (size_t i = 0; i < length; i++) {
        if (given[i] != name[i] && !(is_separator(given[i]) && is_separator(name[i])))
            return false;
    }
    return true;
}

bool class_name_matches(const char *given, const char *name) {
    return matches_up_to(given, name, strlen(name));
}

bool class_name_is_nested_in(const char *given, const char *name) {
    for (const char *dollar = name; (dollar = strchr(dollar, '$')); dollar++) {
        if (matches_up_to(given, name, dollar - name))
            return true;
    }
    return false;
}
