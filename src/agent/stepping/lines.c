#include "agent/stepping/lines.h"

#include "agent/gate/gate.h"
#include "classfile/source_map.h"

static char *default_stratum;

void lines_set_default_stratum(const char *name) {
    GATE_ASSERT_LOCKED();
    free(default_stratum);
    default_stratum = *name ? memory_copy_string(name) : NULL;
}

void lines_load(line_table *table, JNIEnv *env, jmethodID method) {
    table->count = 0;
    jint count = 0;
    jclass type;
    JVMTI_OWNED jvmtiLineNumberEntry *entries = NULL;
    JVMTI_OWNED char *extension = NULL;
    /* A debugger cannot ask for the lines of obsolete code, so that is stepped by instruction. */
    if (jvm_is_obsolete(method) || JVMTI(GetLineNumberTable, method, &count, &entries) ||
        JVMTI(GetMethodDeclaringClass, method, &type))
        return;
    struct source_map map = {0};
    bool has_map = !JVMTI(GetSourceDebugExtension, type, &extension) && source_map_parse(&map, extension);
    const struct stratum *stratum = has_map ? source_map_stratum(&map, default_stratum) : NULL;
    for (jint i = 0; i < count; i++) {
        int64_t file = 0, line = entries[i].line_number;
        /* Code that comes from no line of the stratum belongs to the line before it. */
        if (!stratum || stratum_line(stratum, line, &file, &line))
            VECTOR_PUSH(table, (struct line_start){entries[i].start_location, file << 32 | (uint32_t)line});
    }
    source_map_free(&map);
    JNI(DeleteLocalRef, type);
}

int64_t lines_find(line_table *table, jlocation index) {
    const struct line_start *best = NULL;
    VECTOR_EACH (start, table)
        if (start->index <= index && (!best || start->index >= best->index))
            best = start;
    return best ? best->line : table->count ? table->items[0].line : NO_LINE;
}

bool lines_exist(jmethodID method) {
    jint count = 0;
    JVMTI_OWNED jvmtiLineNumberEntry *entries = NULL;
    return !JVMTI(GetLineNumberTable, method, &count, &entries) && count;
}
