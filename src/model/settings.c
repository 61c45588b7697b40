#include "model/settings.h"

void jvm_settings_free(struct jvm_settings *settings) {
    VECTOR_FREE(&settings->arguments);
    VECTOR_FREE(&settings->flags);
    VECTOR_FREE(&settings->properties);
    VECTOR_FREE(&settings->counters);
    VECTOR_FREE(&settings->spaces);
    shared_arena_release(&settings->memory);
}
