/* VirtualMachine.RedefineClasses and Jloupe.WatchRedefinitions. */
#include "agent/commands/command.h"

#include "agent/redefinitions.h"
#include "agent/tables/classes.h"
#include "agent/tables/views.h"
#include "agent/wire/session.h"

static enum jdwp_error read_definition(struct command *command, jvmtiClassDefinition *definition) {
    CHECK(command_read(command, SUBJECT_TYPE, &definition->klass));
    definition->class_byte_count = (jint)jdwp_read_count(command->in, 1);
    definition->class_bytes = jdwp_read_bytes(command->in, definition->class_byte_count);
    CHECK(command_check_read(command));
    const struct class_info *class = classes_of(command->env, definition->klass);
    if (class && class->is_system)
        jvm_warn("jloupe: %s was not redefined: it is system code; add debugsystem=y to allow that", class->name);
    return class && !class->is_system ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

static enum jdwp_error redefine_classes(struct command *command) {
    size_t count = jdwp_read_count(command->in, JDWP_ID_SIZE + 4);
    jvmtiClassDefinition *definitions = arena_allocate(command->call->arena, count, sizeof *definitions);
    for (size_t i = 0; i < count; i++)
        CHECK(read_definition(command, &definitions[i]));
    return count ? jvm_to_jdwp_error(redefinitions_swap(command->env, (jint)count, definitions)) : JDWP_ERROR_NONE;
}

static enum jdwp_error watch_redefinitions(struct command *command UNUSED) {
    session_watch_redefinitions();
    views_forget_class(NULL);
    return JDWP_ERROR_NONE;
}

const struct command_entry hot_swap_commands[] = {
    {JDWP_VM_REDEFINE_CLASSES, SUBJECT_NONE, OUTSIDE_GATE, redefine_classes},
    {JDWP_JLOUPE_WATCH_REDEFINITIONS, SUBJECT_NONE, GATE_LOCKED, watch_redefinitions},
    {0},
};
