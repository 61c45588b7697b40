#include "jdwp/commands.h"
#include "jdwp/constants.h"

#include <stddef.h>

const char *jdwp_command_name(enum jdwp_command command) {
    switch (command) {
#define X(name, set, number, text)                                                                                     \
    case JDWP_##name:                                                                                                  \
        return text;
        JDWP_COMMANDS(X)
#undef X
    }
    return NULL;
}

const char *jdwp_error_name(enum jdwp_error error) {
    switch (error) {
#define X(name, number)                                                                                                \
    case JDWP_ERROR_##name:                                                                                            \
        return #name;
        JDWP_ERRORS(X)
#undef X
    }
    return NULL;
}
