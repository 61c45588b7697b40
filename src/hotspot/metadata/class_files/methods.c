/* The methods that a class declares, with their code and tables. */
#include "base/words.h"
#include "classfile/stack_map.h"
#include "hotspot/metadata/class_files/rebuild.h"
#include "hotspot/metadata/klass_facts.h"

enum {
    METHOD_FLAGS = 0x1dff,
    NATIVE_OR_ABSTRACT = 0x500,
    STATIC = 0x8,
    FIRST_VERSION_THAT_NEEDS_STACK_MAPS = 51
};

static const char *const annotation_attributes[ANNOTATION_KINDS] = {
    "RuntimeVisibleAnnotations", "RuntimeVisibleParameterAnnotations", "RuntimeVisibleTypeAnnotations",
    "AnnotationDefault"};

struct parts {
    uint64_t const_method;
    uint16_t access, name, descriptor, signature;
    uint64_t code, code_size;
    struct method_tables tables;
};

static struct parts find_parts(struct rebuild *rebuild, uint64_t method) {
    struct vm *vm = rebuild->vm;
    uint64_t address = vm_get(vm, method, VM_METHOD_CONST_METHOD);
    struct parts parts = {
        .const_method = address,
        .access = vm_get(vm, method, VM_METHOD_ACCESS_FLAGS) & METHOD_FLAGS,
        .name = rebuild_check_index(rebuild, vm_get(vm, address, VM_CONST_METHOD_NAME_INDEX), CONSTANT_UTF8),
        .descriptor = rebuild_check_index(rebuild, vm_get(vm, address, VM_CONST_METHOD_SIGNATURE_INDEX), CONSTANT_UTF8),
        .code = address + vm_size_of(vm, VM_CONST_METHOD),
        .code_size = vm_get(vm, address, VM_CONST_METHOD_CODE_SIZE),
        .tables = method_tables_find(vm, address),
    };
    parts.signature = rebuild_check_index(rebuild, parts.tables.generic_signature, CONSTANT_UTF8);
    if (parts.tables.start < parts.code + parts.code_size || rebuild->body.length > LARGEST_CLASS)
        rebuild_fail(rebuild, "one of its methods is damaged");
    return parts;
}

/* For tables whose entries hold the same u2s as in a class file, in the same order. */
static void add_u2s(struct rebuild *rebuild, uint64_t address, size_t count) {
    for (size_t i = 0; i < count; i++)
        class_add_u2(&rebuild->body, rebuild_u2(rebuild, address + i * 2));
}

static void add_lines(struct rebuild *rebuild, const struct parts *parts, struct attribute_list *list) {
    struct line_table table = {.stream = {rebuild->vm, parts->code + parts->code_size, parts->tables.start, false}};
    attribute_begin(list, "LineNumberTable");
    class_add_u2(list->out, 0);
    uint32_t count = 0;
    for (; count < UINT16_MAX && line_table_next(&table); count++) {
        class_add_u2(list->out, table.bci);
        class_add_u2(list->out, table.line);
    }
    class_set_u2(list->out, list->body_position, count);
    attribute_end(list);
}

/* One table in the JVM gives two attributes, which differ in the field that has the type. */
static void add_variables(struct rebuild *rebuild, const struct parts *parts, struct attribute_list *list,
                          const char *name, enum vm_entry type_field) {
    struct vm *vm = rebuild->vm;
    const enum vm_entry fields[] = {VM_VARIABLE_START_BCI, VM_VARIABLE_LENGTH, VM_VARIABLE_NAME_CP_INDEX, type_field,
                                    VM_VARIABLE_SLOT};
    size_t count = 0;
    for (size_t i = 0; i < parts->tables.variables.length; i++) {
        uint64_t variable = parts->tables.variables.elements + i * vm_size_of(vm, VM_VARIABLE);
        if (!rebuild_check_index(rebuild, vm_get(vm, variable, type_field), CONSTANT_UTF8))
            continue;
        if (!count++) {
            attribute_begin(list, name);
            class_add_u2(list->out, 0);
        }
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            class_add_u2(list->out, vm_get(vm, variable, fields[field]));
    }
    if (count) {
        class_set_u2(list->out, list->body_position, count);
        attribute_end(list);
    }
}

/* The JVM keeps no stack maps of a class that it does not verify. */
static void add_computed_stack_map(struct rebuild *rebuild, const struct parts *parts, const uint8_t *code,
                                   struct attribute_list *list) {
    struct vm *vm = rebuild->vm;
    struct exception_handler *handlers = memory_allocate(parts->tables.handlers.length + 1, sizeof *handlers);
    target_read(vm->target, parts->tables.handlers.elements, handlers,
                parts->tables.handlers.length * sizeof *handlers);
    struct stack_map_method method = {
        .pool = &rebuild->pool,
        .hierarchy = rebuild->hierarchy,
        .class_index = rebuild->class_index,
        .name_index = parts->name,
        .descriptor_index = parts->descriptor,
        .is_static = parts->access & STATIC,
        .max_stack = vm_get(vm, parts->const_method, VM_CONST_METHOD_MAX_STACK),
        .max_locals = vm_get(vm, parts->const_method, VM_CONST_METHOD_MAX_LOCALS),
        .code = {code, parts->code_size},
        .handlers = handlers,
        .handler_count = parts->tables.handlers.length,
    };
    struct buffer *table = &rebuild->scratch;
    table->length = 0;
    if (!stack_map_compute(&method, table))
        rebuild->losses |= LOST_STACK_MAPS;
    if (table->length) {
        rebuild->has_computed_stack_maps = true;
        attribute_begin(list, "StackMapTable");
        buffer_append(list->out, table->data, table->length);
        attribute_end(list);
    }
    free(handlers);
}

static void add_code(struct rebuild *rebuild, const struct parts *parts) {
    struct vm *vm = rebuild->vm;
    struct buffer *body = &rebuild->body;
    uint8_t *code = memory_allocate(parts->code_size + 1, 1);
    target_read(vm->target, parts->code, code, parts->code_size);
    rebuild_bytecodes(rebuild, parts->name, parts->descriptor, code, parts->code_size);
    class_add_u2(body, vm_get(vm, parts->const_method, VM_CONST_METHOD_MAX_STACK));
    class_add_u2(body, vm_get(vm, parts->const_method, VM_CONST_METHOD_MAX_LOCALS));
    class_add_u4(body, parts->code_size);
    buffer_append(body, code, parts->code_size);
    class_add_u2(body, parts->tables.handlers.length);
    add_u2s(rebuild, parts->tables.handlers.elements, parts->tables.handlers.length * 4);

    struct attribute_list list = attributes_begin(&rebuild->pool, body);
    if (vm_get(vm, parts->const_method, VM_CONST_METHOD_FLAGS) & vm_constant(vm, VM_METHOD_HAS_LINE_TABLE))
        add_lines(rebuild, parts, &list);
    add_variables(rebuild, parts, &list, "LocalVariableTable", VM_VARIABLE_DESCRIPTOR_CP_INDEX);
    add_variables(rebuild, parts, &list, "LocalVariableTypeTable", VM_VARIABLE_SIGNATURE_CP_INDEX);
    uint64_t stack_map = vm_get(vm, parts->const_method, VM_CONST_METHOD_STACKMAP_DATA);
    rebuild_verbatim(rebuild, &list, "StackMapTable", stack_map);
    if (!stack_map && !rebuild->failure && rebuild->major_version >= FIRST_VERSION_THAT_NEEDS_STACK_MAPS)
        add_computed_stack_map(rebuild, parts, code, &list);
    free(code);
}

static void add_method(struct rebuild *rebuild, uint64_t method) {
    struct parts parts = find_parts(rebuild, method);
    if (rebuild->failure)
        return;
    class_add_u2(&rebuild->body, parts.access);
    class_add_u2(&rebuild->body, parts.name);
    class_add_u2(&rebuild->body, parts.descriptor);
    struct attribute_list list = attributes_begin(&rebuild->pool, &rebuild->body);
    if (!(parts.access & NATIVE_OR_ABSTRACT)) {
        attribute_begin(&list, "Code");
        add_code(rebuild, &parts);
        attribute_end(&list);
    }
    if (parts.tables.exceptions.elements) {
        attribute_begin(&list, "Exceptions");
        class_add_u2(list.out, parts.tables.exceptions.length);
        add_u2s(rebuild, parts.tables.exceptions.elements, parts.tables.exceptions.length);
        attribute_end(&list);
    }
    if (parts.tables.parameters.elements) {
        attribute_begin(&list, "MethodParameters");
        buffer_add_char(list.out, (char)parts.tables.parameters.length);
        add_u2s(rebuild, parts.tables.parameters.elements, parts.tables.parameters.length * 2);
        attribute_end(&list);
    }
    attribute_add_index(&list, "Signature", parts.signature);
    for (size_t kind = 0; kind < ANNOTATION_KINDS; kind++)
        rebuild_verbatim(rebuild, &list, annotation_attributes[kind], parts.tables.annotations[kind]);
}

void rebuild_methods(struct rebuild *rebuild) {
    word_list declared = {0};
    if (!klass_list_methods(rebuild->vm, rebuild->klass, &declared))
        rebuild_fail(rebuild, "one of its tables has an impossible length");
    class_add_u2(&rebuild->body, declared.count);
    for (size_t i = 0; i < declared.count && !rebuild->failure; i++)
        add_method(rebuild, declared.items[i]);
    VECTOR_FREE(&declared);
}
