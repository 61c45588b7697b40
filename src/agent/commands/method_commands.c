/* The Method command set. */
#include "agent/commands/command.h"

#include "agent/jvm/members.h"
#include "agent/tables/views.h"
#include "agent/wire/session.h"

static enum jdwp_error read_method(struct command *command, jmethodID *method) {
    *method = members_find_method(command->env, command->subject, jdwp_read_id(command->in));
    return *method ? JDWP_ERROR_NONE : JDWP_ERROR_INVALID_METHODID;
}

static enum jdwp_error line_table(struct command *command) {
    jmethodID method;
    jlocation start, end;
    jint count = 0;
    JVMTI_OWNED jvmtiLineNumberEntry *entries = NULL;
    CHECK(read_method(command, &method));
    if (!session_watches_redefinitions())
        views_renew(command->env, method);
    CHECK_JVMTI(GetMethodLocation, method, &start, &end);
    jvmtiError error = JVMTI(GetLineNumberTable, method, &count, &entries);
    if (error != JVMTI_ERROR_ABSENT_INFORMATION)
        CHECK(jvm_to_jdwp_error(error));
    jdwp_write_long(command->out, start);
    jdwp_write_long(command->out, end);
    jdwp_write_int(command->out, count);
    for (jint i = 0; i < count; i++) {
        jdwp_write_long(command->out, entries[i].start_location);
        jdwp_write_int(command->out, entries[i].line_number);
    }
    return JDWP_ERROR_NONE;
}

static void write_variables(struct command *command, const jvmtiLocalVariableEntry *entries, jint count) {
    jdwp_write_int(command->out, count);
    for (const jvmtiLocalVariableEntry *entry = entries; count--; entry++) {
        jdwp_write_long(command->out, entry->start_location);
        jdwp_write_string(command->out, entry->name);
        jdwp_write_string(command->out, entry->signature);
        if (command->call->command == JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC)
            jdwp_write_string(command->out, entry->generic_signature);
        jdwp_write_int(command->out, entry->length);
        jdwp_write_int(command->out, entry->slot);
    }
}

static enum jdwp_error variable_table(struct command *command) {
    jmethodID method;
    jint argument_slots, count;
    JVMTI_OWNED jvmtiLocalVariableEntry *entries = NULL;
    CHECK(read_method(command, &method));
    CHECK_JVMTI(GetArgumentsSize, method, &argument_slots);
    jdwp_write_int(command->out, argument_slots);
    const struct view *view = views_find_outdated(method);
    if (view) {
        write_variables(command, view->variables, view->variable_count);
        return jvm_to_jdwp_error(view->variables_error);
    }
    CHECK_JVMTI(GetLocalVariableTable, method, &count, &entries);
    write_variables(command, entries, count);
    for (jint i = 0; i < count; i++)
        members_release_variable(&entries[i]);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error bytecodes(struct command *command) {
    jmethodID method;
    CHECK(read_method(command, &method));
    const struct view *view = views_find_outdated(method);
    JVMTI_OWNED struct bytecode current = members_bytecode(method);
    struct bytecode code = view ? view->code.bytecode : current;
    jdwp_write_int(command->out, (int32_t)code.size);
    buffer_append(command->out, code.bytes, code.size);
    return JDWP_ERROR_NONE;
}

/* A class lists only its current methods, and an obsolete one goes by the id 0. */
static enum jdwp_error is_obsolete(struct command *command) {
    jmethodID method;
    jdwp_write_byte(command->out, read_method(command, &method) != JDWP_ERROR_NONE);
    return JDWP_ERROR_NONE;
}

const struct command_entry method_commands[] = {
    {JDWP_METHOD_LINE_TABLE, SUBJECT_TYPE, OUTSIDE_GATE, line_table},
    {JDWP_METHOD_VARIABLE_TABLE, SUBJECT_TYPE, OUTSIDE_GATE, variable_table},
    {JDWP_METHOD_BYTECODES, SUBJECT_TYPE, OUTSIDE_GATE, bytecodes},
    {JDWP_METHOD_IS_OBSOLETE, SUBJECT_TYPE, OUTSIDE_GATE, is_obsolete},
    {JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC, SUBJECT_TYPE, OUTSIDE_GATE, variable_table},
    {0},
};
