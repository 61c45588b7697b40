#include "debugger/program/class_names.h"

#include <ctype.h>
#include <string.h>

static bool is_separator(char character) {
    return character == '.' || character == '$';
}

/* The compiler puts a number before the name of a local class, as in Shop$1Item. Gives where that number starts. */
static size_t skip_number(const char *name, size_t start) {
    size_t before = start;
    while (before && isdigit((unsigned char)name[before - 1]))
        before--;
    return before && name[before - 1] == '$' && !isdigit((unsigned char)name[start]) ? before : start;
}

static bool matches_up_to(const char *given, const char *name, size_t end) {
    for (size_t left = strlen(given); left--;) {
        if (!end-- || (given[left] != name[end] && !(is_separator(given[left]) && is_separator(name[end]))))
            return false;
        if ((!left || is_separator(given[left - 1])) && !is_separator(given[left]))
            end = skip_number(name, end);
    }
    return !end || is_separator(name[end - 1]);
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
