/* A dump's objects behind model/objects.h and model/value_operations.h. */
#include "base/cstring.h"
#include "base/text.h"
#include "formats/hprof/reader/dump.h"
#include "model/class_list_builder.h"
#include "model/value_operations.h"

enum {
    LONGEST_STRING = 16 << 20
};

static struct klass *class_of(struct objects *objects, uint64_t object) {
    struct record record;
    struct dumped_class *class = dump_find(dump_of(objects), object, &record);
    return class ? &class->klass : NULL;
}

static struct klass *mirrored(struct objects *objects, uint64_t mirror) {
    struct dumped_class *class =
        mirror % 8 ? NULL : map_get(&dump_of(objects)->class_by_id, mirror >> dump_of(objects)->id_shift);
    return class ? &class->klass : NULL;
}

static void read_fields(UNUSED struct objects *objects, UNUSED struct klass *klass) {
}

static const struct java_field *find_field(UNUSED struct objects *objects, struct klass *klass, const char *name) {
    const char *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : 0;
    for (; klass; klass = klass->super) {
        if (dot && (strncmp(klass->name, name, length) != 0 || klass->name[length]))
            continue;
        for (size_t i = 0; i < klass->field_count; i++) {
            if (string_equals(klass->fields[i].name, dot ? dot + 1 : name))
                return &klass->fields[i];
        }
    }
    return NULL;
}

static struct local_value unreadable(char type) {
    return (struct local_value){.state = LOCAL_UNREADABLE, .type = type};
}

static size_t value_size(const struct heap_dump *dump, char type) {
    return type == 'L' ? dump->id_size : 1u << strcspn(TYPE_LETTERS, (char[]){type, 0}) % 4;
}

static struct local_value value_at(const struct heap_dump *dump, const uint8_t *bytes, char type) {
    if (type == 'L')
        return (struct local_value){.type = 'L', .bits = dump_reference(dump, bytes)};
    return local_number(get_number(bytes, value_size(dump, type)), type);
}

static bool declares(const struct klass *klass, const struct java_field *field) {
    return (uintptr_t)field - (uintptr_t)klass->fields < klass->field_count * sizeof *field;
}

static struct local_value field_value(struct objects *objects, uint64_t object, const struct java_field *field) {
    struct heap_dump *dump = dump_of(objects);
    char type = *field->signature;
    if (field->access & ACC_STATIC) {
        const struct klass *klass = mirrored(objects, object);
        return klass && declares(klass, field) ? value_at(dump, class_behind(klass)->record + field->offset, type)
                                               : unreadable(type);
    }
    struct record record;
    const struct dumped_class *class = dump_find(dump, object, &record);
    if (class && record.tag == CLASS_DUMP && string_equals(field->name, "classLoader"))
        return (struct local_value){.type = 'L', .bits = class_behind(mirrored(objects, object))->shape.loader};
    /* The record of a class has none of the other fields of its Class object. */
    if (!class || record.tag != INSTANCE_DUMP || field->offset > record.length ||
        field->offset < value_size(dump, type))
        return unreadable(type);
    return value_at(dump, record.data + record.length - field->offset, type);
}

static uint64_t read_field(struct objects *objects, uint64_t object, const struct java_field *field) {
    return field_value(objects, object, field).bits;
}

static uint64_t reference_at(struct objects *objects, uint64_t object, uint32_t offset) {
    return read_field(objects, object, &(struct java_field){.name = "", .signature = "L", .offset = offset});
}

/* Returns the type of its elements, or 0. */
static uint8_t find_array(struct objects *objects, uint64_t array, struct record *out) {
    const struct dumped_class *class = dump_find(dump_of(objects), array, out);
    return class ? class->element_type : 0;
}

static bool array_length(struct objects *objects, uint64_t array, uint32_t *out) {
    struct record record;
    bool is_array = find_array(objects, array, &record);
    *out = is_array ? record.length : 0;
    return is_array;
}

static uint32_t length(struct objects *objects, uint64_t array) {
    uint32_t count;
    array_length(objects, array, &count);
    return count;
}

static struct local_value element_value(struct objects *objects, uint64_t array, uint32_t index, char type) {
    struct record record;
    uint8_t stored = find_array(objects, array, &record);
    if (!stored || index >= record.length ||
        type != (stored == TYPE_OBJECT ? 'L' : TYPE_LETTERS[stored - TYPE_BOOLEAN]))
        return unreadable(type);
    return value_at(dump_of(objects), record.data + index * type_size(stored, dump_of(objects)->id_size), type);
}

static uint64_t element(struct objects *objects, uint64_t array, uint32_t index) {
    return element_value(objects, array, index, 'L').bits;
}

static void add_big_endian(struct buffer *out, const uint8_t *units, size_t count) {
    uint8_t *swapped = memory_allocate(count + 1, 2);
    for (size_t i = 0; i < 2 * count; i++)
        swapped[i] = units[i ^ 1];
    text_add_utf16(out, swapped, count);
    free(swapped);
}

static bool add_string(struct objects *objects, struct local_value string, size_t enough, struct buffer *out) {
    struct klass *klass = class_of(objects, string.bits);
    struct record value;
    uint8_t type = find_array(objects, objects_get_as(objects, string.bits, klass, "java.lang.String.value"), &value);
    if (type == TYPE_CHAR) {
        /* Strings once shared their characters. */
        bool is_part = find_field(objects, klass, "count");
        uint64_t first = is_part ? objects_get_as(objects, string.bits, klass, "offset") : 0;
        uint64_t count = is_part ? objects_get_as(objects, string.bits, klass, "count") : value.length;
        if (first > value.length || count > value.length - first)
            return false;
        add_big_endian(out, value.data + 2 * first, MIN_OF(count, enough));
    } else if (type == TYPE_BYTE && !objects_get_as(objects, string.bits, klass, "coder")) {
        text_add_latin1(out, value.data, MIN_OF(value.length, enough));
    } else if (type == TYPE_BYTE) {
        bool is_big_endian = dump_read_static(dump_of(objects), "java.lang.StringUTF16", "HI_BYTE_SHIFT");
        (is_big_endian ? add_big_endian : text_add_utf16)(out, value.data, MIN_OF(value.length / 2, enough));
    }
    return type == TYPE_CHAR || type == TYPE_BYTE;
}

static const char *keep_text(struct heap_dump *dump, struct buffer *text, bool is_read) {
    const char *kept = is_read ? arena_copy_string(dump->arena, buffer_string(text)) : NULL;
    buffer_free(text);
    return kept;
}

static const char *string(struct objects *objects, uint64_t object) {
    struct buffer text = {0};
    bool is_read = add_string(objects, (struct local_value){.bits = object}, LONGEST_STRING, &text);
    return keep_text(dump_of(objects), &text, is_read);
}

const char *dump_read_chars(struct heap_dump *dump, uint64_t array) {
    struct buffer text = {0};
    struct record record;
    bool is_read = find_array(&dump->objects, array, &record) == TYPE_CHAR;
    if (is_read)
        add_big_endian(&text, record.data, MIN_OF(record.length, LONGEST_STRING));
    return keep_text(dump, &text, is_read);
}

uint64_t dump_read_static(struct heap_dump *dump, const char *class_name, const char *field) {
    struct dumped_class *class = dump_find_class(dump, class_name);
    const struct java_field *found = class ? find_field(&dump->objects, &class->klass, field) : NULL;
    return found && found->access & ACC_STATIC ? read_field(&dump->objects, class->shape.mirror, found) : 0;
}

static enum thread_status thread_status(struct objects *objects, uint64_t thread) {
    struct klass *klass = class_of(objects, thread);
    if (find_field(objects, klass, "java.lang.VirtualThread.cont"))
        return virtual_thread_read_status(objects, &dump_of(objects)->states, thread, klass);
    uint64_t owner = objects_get_as(objects, thread, klass, "java.lang.Thread.holder") ?: thread;
    const struct java_field *status = find_field(objects, class_of(objects, owner), "threadStatus");
    return status ? (uint16_t)read_field(objects, owner, status) : STATUS_UNKNOWN;
}

static bool has_lost(struct objects *objects, uint64_t address) {
    return dump_of(objects)->is_partial && address && !class_of(objects, address);
}

static const char *signature(struct objects *objects, const struct klass *klass) {
    char *text = arena_printf(dump_of(objects)->arena, klass->is_array ? "%s" : "L%s;", klass->name);
    /* The slash of a hidden class becomes a dot. */
    for (char *next = text; *next; next++)
        *next = (char)(*next == '.' ? '/' : *next == '/' ? '.' : *next);
    return text;
}

static uint64_t mirror(UNUSED struct objects *objects, const struct klass *klass) {
    return class_behind(klass)->shape.mirror;
}

static bool describe(UNUSED struct objects *objects, const struct klass *klass, uint32_t *access,
                     UNUSED klass_list *interfaces) {
    *access = ACC_PUBLIC | (dump_may_be_interface(class_behind(klass)) ? ACC_INTERFACE : 0);
    return true;
}

void heap_dump_list_classes(struct heap_dump *dump, const char *pattern, struct class_list *out) {
    struct class_list_builder builder;
    class_list_begin(&builder, &dump->objects, dump->memory, pattern, dump->facts->warnings, out);
    VECTOR_EACH (each, &dump->classes) {
        struct dumped_class *class = *each;
        if (!class->record || class->element_type)
            continue;
        struct loaded_class loaded = {
            .klass = &class->klass, .state = CLASS_STATE_UNKNOWN, .is_hidden = strchr(class->klass.name, '/')};
        class_list_add(&builder, loaded, class->shape.loader);
    }
    class_list_end(&builder);
    out->is_partial = dump->is_partial;
}

static void list_classes(struct objects *objects, struct class_list *out) {
    heap_dump_list_classes(dump_of(objects), NULL, out);
}

static bool list_array_classes(struct objects *objects, klass_list *out) {
    VECTOR_EACH (class, &dump_of(objects)->classes) {
        if ((*class)->element_type)
            VECTOR_PUSH(out, &(*class)->klass);
    }
    return !dump_of(objects)->is_partial;
}

static uint64_t protection_domain(UNUSED struct objects *objects, const struct klass *klass) {
    return class_behind(klass)->domain;
}

void dump_prepare_objects(struct heap_dump *dump) {
    static const struct objects_operations operations = {class_of, read_fields, find_field, read_field, reference_at,
                                                         length,   element,     string,     mirrored,   thread_status};
    static const struct value_operations values = {.field = field_value,
                                                   .length = array_length,
                                                   .element = element_value,
                                                   .add_string = add_string,
                                                   .has_lost = has_lost,
                                                   .signature = signature,
                                                   .mirror = mirror,
                                                   .protection_domain = protection_domain,
                                                   .describe = describe,
                                                   .list_classes = list_classes,
                                                   .list_array_classes = list_array_classes,
                                                   .lacks_interfaces = true};
    dump->objects = (struct objects){.operations = &operations, .values = &values};
}

struct objects *heap_dump_objects(struct heap_dump *dump) {
    return &dump->objects;
}
