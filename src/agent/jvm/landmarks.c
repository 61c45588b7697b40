#include "agent/jvm/landmarks.h"

#include "agent/jvm/members.h"
#include "base/map.h"
#include "classfile/descriptor.h"

#include <stdlib.h>

static int compare_starts(const void *a, const void *b) {
    return COMPARE(((const jvmtiLineNumberEntry *)a)->start_location,
                   ((const jvmtiLineNumberEntry *)b)->start_location);
}

/* Where the first variables come into scope, if they can be the arguments. Otherwise 0. */
static jlocation find_arguments(jmethodID method) {
    jint count, argument_slots, slots = 0;
    JVMTI_OWNED jvmtiLocalVariableEntry *variables = NULL;
    if (JVMTI(GetArgumentsSize, method, &argument_slots) || JVMTI(GetLocalVariableTable, method, &count, &variables))
        return 0;
    jlocation first = INT32_MAX;
    for (jint i = 0; i < count; i++)
        first = MIN_OF(first, variables[i].start_location);
    for (jint i = 0; i < count; i++) {
        if (variables[i].start_location == first)
            slots += descriptor_slots(*variables[i].signature);
        members_release_variable(&variables[i]);
    }
    return argument_slots && slots == argument_slots ? first : 0;
}

/* That numbered -1 comes before the first line. */
static jlocation stretch_end(const struct method_code *code, jint stretch) {
    return stretch + 1 < code->line_count ? code->lines[stretch + 1].start_location : (jlocation)code->bytecode.size;
}

static jlocation stretch_start(const struct method_code *code, jint stretch) {
    jlocation start = stretch < 0 ? 0 : code->lines[stretch].start_location;
    return !start && code->own_start < stretch_end(code, stretch) ? code->own_start : start;
}

struct method_code method_code_read(jmethodID method) {
    struct method_code code = {.bytecode = members_bytecode(method), .own_start = find_arguments(method)};
    /* It fails for code without lines, which is then one stretch. */
    if (!JVMTI(GetLineNumberTable, method, &code.line_count, &code.lines) && code.line_count)
        qsort(code.lines, code.line_count, sizeof *code.lines, compare_starts);
    BYTECODE_EACH(index, code.bytecode) {
        code.shape = hash_word(code.shape + (index << 8 | code.bytecode.bytes[index]) + 1);
    }
    return code;
}

void method_code_free(struct method_code *code) {
    jvmti_free(&code->bytecode);
    jvmti_free(&code->lines);
}

struct landmark landmark_at(const struct method_code *code, jlocation index) {
    struct landmark landmark = {code->shape, index, .line = -1};
    jint stretch = -1;
    while (stretch + 1 < code->line_count && code->lines[stretch + 1].start_location <= index)
        landmark.line = code->lines[++stretch].line_number;
    for (jint i = 0; i < stretch; i++)
        landmark.occurrence += code->lines[i].line_number == landmark.line;
    jlocation start = stretch_start(code, stretch);
    BYTECODE_EACH(each, code->bytecode) {
        landmark.instructions += (jlocation)each >= start && (jlocation)each < index;
    }
    return landmark;
}

/* Stays inside the stretch. */
static jlocation walk(const struct method_code *code, jint stretch, int instructions) {
    jlocation index = stretch_start(code, stretch), end = stretch_end(code, stretch);
    for (jlocation next; instructions-- && (next = index + (jlocation)bytecode_length(code->bytecode, index)) < end;)
        index = next;
    return bytecode_starts_instruction(code->bytecode, index) ? index : -1;
}

jlocation landmark_find(const struct method_code *code, struct landmark landmark) {
    if (code->shape == landmark.shape)
        return landmark.index;
    jint stretch = -1;
    for (jint i = 0, left = landmark.occurrence; i < code->line_count && left >= 0; i++) {
        if (code->lines[i].line_number == landmark.line) {
            stretch = i;
            left--;
        }
    }
    if (stretch < 0 && landmark.line >= 0 && landmark.index)
        return -1;
    return walk(code, stretch, landmark.instructions);
}

jlocation landmark_find_nearest(const struct method_code *code, struct landmark landmark) {
    jlocation index = landmark_find(code, landmark);
    if (index >= 0)
        return index;
    const jvmtiLineNumberEntry *nearest = NULL;
    for (jint i = 0; i < code->line_count; i++)
        if (code->lines[i].line_number < landmark.line &&
            (!nearest || code->lines[i].line_number > nearest->line_number))
            nearest = &code->lines[i];
    return nearest ? nearest->start_location : 0;
}
