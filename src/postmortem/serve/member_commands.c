/* The fields and methods of a type. */
#include "hotspot/metadata/class_files/rebuilt_class.h"
#include "hotspot/metadata/klass_facts.h"
#include "hotspot/metadata/method_code.h"
#include "postmortem/serve/backend.h"

enum {
    FIELD_FLAGS = 0x50df,
    METHOD_FLAGS = 0x1dff
};

static const struct rebuilt_class *rebuilt(struct request *request) {
    struct served_type *type = request->type;
    if (!type->rebuilt)
        type->rebuilt = rebuilt_class_read(request->vm, type->klass);
    return type->rebuilt;
}

static void write_modifiers(struct buffer *out, uint32_t flags) {
    jdwp_write_int(out, (int32_t)(flags & ACC_SYNTHETIC ? flags | 0xf0000000 : flags));
}

static enum jdwp_error fields(struct request *request) {
    struct klass *klass = request->type->klass;
    if (!type_is_prepared(request->type))
        return JDWP_ERROR_CLASS_NOT_PREPARED;
    size_t place = jdwp_reserve_int(request->out);
    int32_t count = 0;
    if (klass)
        klass_read_fields(request->vm, klass);
    /* Those that the JVM injects come last. */
    for (; klass && (size_t)count < klass->field_count && !klass->fields[count].is_injected; count++) {
        const struct java_field *field = &klass->fields[count];
        jdwp_write_id(request->out, field_id(klass, count));
        jdwp_write_string(request->out, field->name);
        jdwp_write_string(request->out, field->signature);
        if (request->call->command == JDWP_TYPE_FIELDS_WITH_GENERIC)
            jdwp_write_string(request->out, rebuilt_class_field_generic(rebuilt(request), count, request->call->arena));
        write_modifiers(request->out, field->access & FIELD_FLAGS);
    }
    jdwp_patch_int(request->out, place, count);
    return JDWP_ERROR_NONE;
}

static void write_method(struct request *request, const struct method *method) {
    struct vm *vm = request->vm;
    jdwp_write_id(request->out, method->address);
    jdwp_write_string(request->out, method->name);
    jdwp_write_string(request->out, method->signature);
    if (request->call->command == JDWP_TYPE_METHODS_WITH_GENERIC) {
        struct method_tables tables = method_tables_find(vm, method_constant_part(vm, method));
        jdwp_write_string(request->out, method_text(vm, method, tables.generic_signature));
    }
    write_modifiers(request->out, method->access & METHOD_FLAGS);
}

static enum jdwp_error methods(struct request *request) {
    if (!type_is_prepared(request->type))
        return JDWP_ERROR_CLASS_NOT_PREPARED;
    word_list list = {0};
    bool is_whole = !type_has_members(request->type) || klass_list_methods(request->vm, request->type->id, &list);
    jdwp_write_int(request->out, (int32_t)list.count);
    VECTOR_EACH (address, &list) {
        const struct method *method = method_at(request->vm, *address);
        if (method)
            write_method(request, method);
        is_whole &= method != NULL;
    }
    VECTOR_FREE(&list);
    return is_whole ? JDWP_ERROR_NONE : JDWP_ERROR_ABSENT_INFORMATION;
}

static enum jdwp_error line_table(struct request *request) {
    const struct method *method = request->method;
    if (method->access & ACC_NATIVE)
        return JDWP_ERROR_NATIVE_METHOD;
    jdwp_write_long(request->out, method->code_size ? 0 : -1);
    jdwp_write_long(request->out, (int64_t)method->code_size - 1);
    size_t place = jdwp_reserve_int(request->out);
    int32_t count = 0;
    for (struct line_table table = method_line_table(request->vm, method);
         count < UINT16_MAX && line_table_next(&table); count++) {
        jdwp_write_long(request->out, table.bci);
        jdwp_write_int(request->out, (int32_t)table.line);
    }
    jdwp_patch_int(request->out, place, count);
    return JDWP_ERROR_NONE;
}

/* Whether it was compiled with -g. A method of such a class has no table if it has no variables. */
static bool names_variables(struct vm *vm, const struct klass *klass) {
    word_list list = {0};
    bool has_table = false;
    klass_list_methods(vm, klass->address, &list);
    for (size_t i = 0; i < list.count && !has_table; i++)
        has_table = method_tables_find(vm, vm_get(vm, list.items[i], VM_METHOD_CONST_METHOD)).variables.length;
    VECTOR_FREE(&list);
    return has_table;
}

static enum jdwp_error variable_table(struct request *request) {
    struct vm *vm = request->vm;
    const struct method *method = request->method;
    if (method->access & ACC_NATIVE)
        return JDWP_ERROR_NATIVE_METHOD;
    variable_list table = {0};
    bool is_present = method_read_variables(vm, method, &table) && (table.count || names_variables(vm, method->holder));
    jdwp_write_int(request->out, method->parameter_slots);
    jdwp_write_int(request->out, (int32_t)table.count);
    VECTOR_EACH (variable, &table) {
        jdwp_write_long(request->out, variable->start);
        jdwp_write_string(request->out, method_text(vm, method, variable->name));
        jdwp_write_string(request->out, method_text(vm, method, variable->descriptor));
        if (request->call->command == JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC)
            jdwp_write_string(request->out, method_text(vm, method, variable->generic));
        jdwp_write_int(request->out, variable->length);
        jdwp_write_int(request->out, variable->slot);
    }
    VECTOR_FREE(&table);
    return is_present ? JDWP_ERROR_NONE : JDWP_ERROR_ABSENT_INFORMATION;
}

static enum jdwp_error write_bytes(struct request *request, struct class_bytes bytes) {
    jdwp_write_int(request->out, (int32_t)bytes.left);
    buffer_append(request->out, bytes.next, bytes.left);
    return bytes.failed ? JDWP_ERROR_ABSENT_INFORMATION : JDWP_ERROR_NONE;
}

static enum jdwp_error bytecodes(struct request *request) {
    return write_bytes(request, request->method->code_size
                                    ? rebuilt_class_bytecodes(rebuilt(request), request->vm, request->method)
                                    : (struct class_bytes){0});
}

static enum jdwp_error constant_pool(struct request *request) {
    if (!type_has_members(request->type))
        return JDWP_ERROR_ABSENT_INFORMATION;
    size_t count;
    struct class_bytes bytes = rebuilt_class_pool(rebuilt(request), &count);
    jdwp_write_int(request->out, (int32_t)count);
    return write_bytes(request, bytes);
}

/* An obsolete method goes by the id 0. */
static enum jdwp_error is_obsolete(struct request *request) {
    jdwp_write_byte(request->out, !jdwp_read_id(request->in));
    return JDWP_ERROR_NONE;
}

const struct handler_entry member_handlers[] = {
    {JDWP_TYPE_FIELDS, SUBJECT_TYPE, fields},
    {JDWP_TYPE_FIELDS_WITH_GENERIC, SUBJECT_TYPE, fields},
    {JDWP_TYPE_METHODS, SUBJECT_TYPE, methods},
    {JDWP_TYPE_METHODS_WITH_GENERIC, SUBJECT_TYPE, methods},
    {JDWP_TYPE_CONSTANT_POOL, SUBJECT_TYPE, constant_pool},
    {JDWP_METHOD_LINE_TABLE, SUBJECT_METHOD, line_table},
    {JDWP_METHOD_VARIABLE_TABLE, SUBJECT_METHOD, variable_table},
    {JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC, SUBJECT_METHOD, variable_table},
    {JDWP_METHOD_BYTECODES, SUBJECT_METHOD, bytecodes},
    {JDWP_METHOD_IS_OBSOLETE, SUBJECT_TYPE, is_obsolete},
    {0},
};
