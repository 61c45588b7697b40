/* Arrays and array types. */
#include "agent/commands/command.h"

#include "agent/jvm/typed_calls.h"

#include <byteswap.h>

enum {
    REGION_BYTE_LIMIT = 256 << 20
};

/* The first letter of the element's descriptor, or 0 if the type is no array. */
static char element_letter(jclass type) {
    JVMTI_OWNED char *signature = NULL;
    if (JVMTI(GetClassSignature, type, &signature, NULL) || *signature != '[')
        return 0;
    return signature[1];
}

static enum jdwp_error new_instance(struct command *command) {
    JNIEnv *env = command->env;
    jint length = jdwp_read_int(command->in);
    char letter = element_letter(command->subject);
    if (length < 0)
        return JDWP_ERROR_INVALID_LENGTH;
    if (!letter)
        return JDWP_ERROR_INVALID_ARRAY;
    jarray array = typed_new_array(env, command->subject, letter, length);
    if (!array)
        return JDWP_ERROR_OUT_OF_MEMORY;
    values_write_tagged_object(env, command->out, array);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error length(struct command *command) {
    JNIEnv *env = command->env;
    jdwp_write_int(command->out, JNI(GetArrayLength, command->subject));
    return JDWP_ERROR_NONE;
}

struct region {
    jint first;
    jint count;
    char letter;
    int element_size;
};

static enum jdwp_error read_region(struct command *command, struct region *region) {
    JNIEnv *env = command->env;
    jint size = JNI(GetArrayLength, command->subject);
    region->first = jdwp_read_int(command->in);
    region->count = jdwp_read_int(command->in);
    region->letter = element_letter(JNI(GetObjectClass, command->subject));
    region->element_size = jdwp_tag_size((enum jdwp_tag)region->letter);
    if (region->first < 0 || region->first > size || (region->first == size && region->count > 0))
        return JDWP_ERROR_INVALID_INDEX;
    if (region->count == -1 && command->call->command == JDWP_ARRAY_GET_VALUES)
        region->count = size - region->first;
    if (region->count < 0 || region->count > size - region->first)
        return JDWP_ERROR_INVALID_LENGTH;
    return (int64_t)region->count * region->element_size > REGION_BYTE_LIMIT ? JDWP_ERROR_OUT_OF_MEMORY
                                                                             : JDWP_ERROR_NONE;
}

static void swap_byte_order(void *elements, struct region region) {
    for (jint i = 0; i < region.count && region.element_size > 1; i++) {
        if (region.element_size == 2)
            ((uint16_t *)elements)[i] = bswap_16(((uint16_t *)elements)[i]);
        else if (region.element_size == 4)
            ((uint32_t *)elements)[i] = bswap_32(((uint32_t *)elements)[i]);
        else
            ((uint64_t *)elements)[i] = bswap_64(((uint64_t *)elements)[i]);
    }
}

static enum jdwp_error get_values(struct command *command) {
    JNIEnv *env = command->env;
    struct region region;
    CHECK(read_region(command, &region));
    jdwp_write_byte(command->out, region.letter);
    jdwp_write_int(command->out, region.count);
    if (typed_kind(region.letter) == 'L') {
        for (jint i = 0; i < region.count; i++) {
            jobject element = JNI(GetObjectArrayElement, command->subject, region.first + i);
            /* An element of a flat array is copied to the heap. */
            if (jvm_clear_exception(env))
                return JDWP_ERROR_OUT_OF_MEMORY;
            values_write_tagged_object(env, command->out, element);
            JNI(DeleteLocalRef, element);
        }
        return JDWP_ERROR_NONE;
    }
    void *elements = arena_allocate(command->call->arena, region.count, region.element_size);
    typed_get_elements(env, command->subject, region.letter, region.first, region.count, elements);
    swap_byte_order(elements, region);
    buffer_append(command->out, elements, (size_t)region.count * region.element_size);
    return JDWP_ERROR_NONE;
}

/* Sets all, or none. */
static enum jdwp_error set_references(struct command *command, struct region region, struct jdwp_reader ids) {
    JNIEnv *env = command->env;
    jclass element_type = members_component_type(env, JNI(GetObjectClass, command->subject));
    jvalue *values = arena_allocate(command->call->arena, region.count, sizeof *values);
    for (jint i = 0; i < region.count; i++) {
        CHECK(values_from_wire(env, jdwp_read_untagged(&ids, JDWP_TAG_OBJECT), &values[i]));
        if (!element_type || !JNI(IsInstanceOf, values[i].l, element_type))
            return JDWP_ERROR_TYPE_MISMATCH;
    }
    for (jint i = 0; i < region.count && !JNI(ExceptionCheck); i++)
        JNI(SetObjectArrayElement, command->subject, region.first + i, values[i].l);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error set_values(struct command *command) {
    JNIEnv *env = command->env;
    struct region region;
    CHECK(read_region(command, &region));
    size_t size = (size_t)region.count * region.element_size;
    const uint8_t *bytes = jdwp_read_bytes(command->in, size);
    CHECK(command_check_read(command));
    if (typed_kind(region.letter) == 'L')
        return set_references(command, region, (struct jdwp_reader){.next = bytes, .left = size});
    char *elements = arena_copy(command->call->arena, bytes, size);
    swap_byte_order(elements, region);
    for (size_t i = 0; region.letter == 'Z' && i < size; i++)
        elements[i] = (char)(elements[i] != 0);
    typed_set_elements(env, command->subject, region.letter, region.first, region.count, elements);
    return JDWP_ERROR_NONE;
}

const struct command_entry array_commands[] = {
    {JDWP_ARRAY_TYPE_NEW_INSTANCE, SUBJECT_TYPE, OUTSIDE_GATE, new_instance},
    {JDWP_ARRAY_LENGTH, SUBJECT_ARRAY, OUTSIDE_GATE, length},
    {JDWP_ARRAY_GET_VALUES, SUBJECT_ARRAY, OUTSIDE_GATE, get_values},
    {JDWP_ARRAY_SET_VALUES, SUBJECT_ARRAY, OUTSIDE_GATE, set_values},
    {0},
};
