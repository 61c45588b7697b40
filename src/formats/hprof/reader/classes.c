/* Classes, their fields and their shapes, from their records. */
#include "base/cstring.h"
#include "base/text.h"
#include "formats/hprof/reader/dump.h"
#include "model/class_names.h"
#include "model/field_types.h"

enum {
    DEEPEST_CLASS = 1000,
    LARGEST_INSTANCE = 1 << 20,
    LONGEST_NAME = UINT16_MAX
};

const char *dump_text(struct heap_dump *dump, uint64_t id) {
    const uint8_t *body = map_get(&dump->string_by_id, id);
    char *known = map_get(&dump->text_by_id, id);
    if (known || !body)
        return known;
    struct buffer text = {0};
    text_add_modified_utf8(&text, body + dump->id_size, MIN_OF(get_u32(body - 4) - dump->id_size, LONGEST_NAME));
    known = arena_copy_string(dump->arena, buffer_string(&text));
    buffer_free(&text);
    map_put(&dump->text_by_id, id, known);
    return known;
}

const char *dump_class_name(struct heap_dump *dump, uint64_t id) {
    const uint8_t *name_id = map_get(&dump->name_by_class, id);
    const char *given = name_id ? dump_text(dump, get_id(name_id, dump->id_size)) : NULL;
    if (!given || !*given)
        return NULL;
    /* The profiling agent of JDK 8 and before writes arrays as Java source does. */
    char *name = class_name_from_source(given);
    char *suffix = strstr(name, "+0x"); /* Of a hidden class. */
    if (suffix)
        *suffix = '/';
    const char *kept = arena_copy_string(dump->arena, name);
    free(name);
    return kept;
}

struct dumped_class *dump_find_class(struct heap_dump *dump, const char *name) {
    struct dumped_class *any = intern(&dump->class_by_name, dump->arena, name, strlen(name))->value;
    for (struct dumped_class *each = any; each; each = each->next_of_name) {
        if (!each->shape.loader)
            return each;
    }
    return any;
}

static uint8_t element_type_of(const char *name) {
    const char *letter = name[0] == '[' && name[1] && !name[2] ? strchr(TYPE_LETTERS, name[1]) : NULL;
    return letter ? TYPE_BOOLEAN + strcspn(TYPE_LETTERS, name + 1) : name[0] == '[' ? TYPE_OBJECT : 0;
}

static struct dumped_class *add_class(struct heap_dump *dump, const char *name, uint64_t address) {
    struct dumped_class *class = ARENA_NEW(dump->arena, struct dumped_class);
    class->element_type = element_type_of(name);
    class->klass = (struct klass){.address = address, .name = name, .is_array = class->element_type};
    class->shape = (struct shape){.klass = &class->klass, .index = dump->classes.count, .is_loaded = true};
    if (class->element_type)
        class->shape.kind = class->element_type == TYPE_OBJECT ? SHAPE_OBJECT_ARRAY : SHAPE_PRIMITIVE_ARRAY;
    struct interned *named = intern(&dump->class_by_name, dump->arena, name, strlen(name));
    class->next_of_name = named->value;
    named->value = class;
    VECTOR_PUSH(&dump->classes, class);
    return class;
}

/* One that the file lacks gets an address that no object can have. */
static struct dumped_class *need_class(struct heap_dump *dump, const char *name) {
    return dump_find_class(dump, name) ?: add_class(dump, name, 8 * dump->classes.count + 1);
}

enum class_part {
    SUPER_CLASS,
    LOADER,
    SIGNERS,
    DOMAIN
};

static const uint8_t *class_part(const struct heap_dump *dump, const struct dumped_class *class, enum class_part part) {
    return class->record + 1 + dump->id_size + 4 + part * dump->id_size;
}

static struct java_field read_field(struct heap_dump *dump, const uint8_t *at) {
    static const char *const signatures[] = {
        [TYPE_OBJECT] = UNKNOWN_FIELD_TYPE, NULL, "Z", "C", "F", "D", "B", "S", "I", "J"};
    return (struct java_field){.name = dump_text(dump, get_id(at, dump->id_size)) ?: "<unnamed>",
                               .signature = signatures[at[dump->id_size]]};
}

/* The offsets of instance fields do not yet allow for inherited ones. */
static void read_fields(struct heap_dump *dump, struct dumped_class *class) {
    size_t id_size = dump->id_size;
    const uint8_t *at = class->record + 1 + 7 * id_size + 8;
    VECTOR(struct java_field) fields = {0};
    size_t count = get_number(at, 2);
    for (at += 2; count--;)
        at += 3 + type_size(at[2], id_size);
    count = get_number(at, 2);
    for (at += 2; count--; at += id_size + 1 + type_size(at[id_size], id_size)) {
        struct java_field field = read_field(dump, at);
        field.access = ACC_STATIC;
        field.offset = at + id_size + 1 - class->record;
        /* The JVM adds its own references to a class under names such as <init_lock>. */
        if (field.name[0] != '<')
            VECTOR_PUSH(&fields, field);
        else if (at[id_size] == TYPE_OBJECT)
            VECTOR_PUSH(&class->held, dump_reference(dump, at + id_size + 1));
    }
    size_t statics = fields.count;
    count = get_number(at, 2);
    for (at += 2; count--; at += id_size + 1) {
        VECTOR_PUSH(&fields, read_field(dump, at));
        VECTOR_LAST(&fields)->offset = class->instance_bytes;
        class->instance_bytes += type_size(at[id_size], id_size);
    }
    for (size_t i = statics; i < fields.count; i++)
        fields.items[i].offset = class->instance_bytes - fields.items[i].offset;
    class->klass.fields = arena_copy(dump->arena, fields.items, fields.count * sizeof *fields.items);
    class->klass.field_count = fields.count;
    VECTOR_FREE(&fields);
}

static void read_class(struct heap_dump *dump, const uint8_t *record) {
    uint64_t id = get_id(record + 1, dump->id_size), address = id << dump->id_shift;
    if (!id || map_get(&dump->class_by_id, id))
        return;
    const char *name = dump_class_name(dump, id);
    struct dumped_class *class =
        add_class(dump, name ?: arena_printf(dump->arena, "<class 0x%llx>", (unsigned long long)address), address);
    map_put(&dump->class_by_id, id, class);
    class->record = record;
    class->closest = (uintptr_t)map_get(&dump->closest_by_class, id);
    class->shape.mirror = address;
    class->domain = dump_reference(dump, class_part(dump, class, DOMAIN));
    class->shape.loader = dump_reference(dump, class_part(dump, class, LOADER));
    for (enum class_part part = SUPER_CLASS; part <= DOMAIN; part++)
        VECTOR_PUSH(&class->held, dump_reference(dump, class_part(dump, class, part)));
    read_fields(dump, class);
}

/* A class that extends itself, or lies too deep, gets no super class; its instances then do not fit it. */
static void link_class(struct heap_dump *dump, struct dumped_class *class, int depth) {
    if (class->depth)
        return;
    class->depth = UINT32_MAX;
    struct dumped_class *super =
        class->record ? map_get(&dump->class_by_id, get_id(class_part(dump, class, SUPER_CLASS), dump->id_size)) : NULL;
    if (super && depth < DEEPEST_CLASS)
        link_class(dump, super, depth + 1);
    if (!super || !super->depth || super->depth > DEEPEST_CLASS || super->element_type ||
        super->instance_bytes > LARGEST_INSTANCE) {
        class->depth = 1;
        return;
    }
    class->depth = super->depth + 1;
    class->klass.super = &super->klass;
    super->has_subclass |= !class->element_type;
    class->instance_bytes += super->instance_bytes;
    for (size_t i = 0; i < class->klass.field_count; i++)
        class->klass.fields[i].offset += class->klass.fields[i].access & ACC_STATIC ? 0 : super->instance_bytes;
}

/* Older JVMs list fields from the last to the first. A String has always declared `value` first. */
static void restore_order(struct heap_dump *dump) {
    const struct dumped_class *string = dump_find_class(dump, "java.lang.String");
    size_t count = string ? string->klass.field_count : 0;
    if (!count || !string_equals(string->klass.fields[count - 1].name, "value"))
        return;
    VECTOR_EACH (class, &dump->classes) {
        VECTOR(struct java_field) fields = {(*class)->klass.fields, (*class)->klass.field_count, 0};
        VECTOR_REVERSE(&fields);
    }
}

/* A JVM that is killed before it has written all objects has not yet written the names. Arrays show by their use. */
static void make_do_without_names(struct heap_dump *dump) {
    size_t nameless = 0;
    VECTOR_EACH (class, &dump->classes)
        nameless += (*class)->klass.name[0] == '<';
    if (!nameless)
        return;
    warn_partial(dump->facts->warnings,
                 "%s lacks the names of %zu classes, so they go by their addresses, and threads, strings and weak "
                 "references may not be recognized",
                 dump->facts->name, nameless);
    struct record record;
    VECTOR_EACH (chunk, &dump->chunks) {
        CHUNK_EACH(at, &record, chunk, dump) {
            struct dumped_class *class =
                record.tag == OBJECT_ARRAY_DUMP ? map_get(&dump->class_by_id, record.type) : NULL;
            if (!class || class->klass.name[0] != '<' || class->klass.field_count)
                continue;
            class->klass.name = arena_printf(dump->arena, "[L%s;", class->klass.name);
            class->klass.is_array = true;
            class->element_type = TYPE_OBJECT;
            class->shape.kind = SHAPE_OBJECT_ARRAY;
        }
    }
}

struct error *dump_read_classes(struct heap_dump *dump) {
    if (dump->class_records.count > MOST_CLASSES)
        return error_new(ERROR_UNSUPPORTED, "%s has more than %d classes, the most that jloupe reads from a heap dump",
                         dump->facts->name, MOST_CLASSES);
    VECTOR_EACH (record, &dump->class_records)
        read_class(dump, *record);
    make_do_without_names(dump);
    for (int type = TYPE_BOOLEAN; type <= TYPE_LONG; type++)
        dump->arrays[type] = need_class(dump, arena_printf(dump->arena, "[%c", TYPE_LETTERS[type - TYPE_BOOLEAN]));
    dump->class_class = need_class(dump, "java.lang.Class");
    dump->class_class->shape.kind = SHAPE_MIRROR;
    struct dumped_class *chunk = dump_find_class(dump, "jdk.internal.vm.StackChunk");
    if (chunk)
        chunk->shape.kind = SHAPE_CHUNK;
    VECTOR_EACH (class, &dump->classes)
        link_class(dump, *class, 0);
    restore_order(dump);
    return NULL;
}

bool dump_may_be_interface(const struct dumped_class *class) {
    const struct klass *super = class->klass.super;
    return super && !super->super && !class->element_type && !class->instance_bytes && !class->closest &&
           !class->has_subclass;
}

bool dump_seems_to_implement(const struct klass *klass, const char *interface) {
    static const struct {
        const char *interface, *base, *ending; /* The ending counts within java.util. */
    } signs[] = {
        {"java.util.Map", "java.util.AbstractMap", "Map"},
        {"java.util.Map", "java.util.Hashtable", "Map"},
        {"java.util.Collection", "java.util.AbstractCollection", "List"},
        {"java.util.Collection", "java.util.concurrent.CopyOnWriteArrayList", "Set"},
        {"java.util.Map$Entry", "java.util.HashMap$Node", "Entry"},
        {"java.util.Map$Entry", "java.util.AbstractMap$SimpleEntry", "Entry"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (string_equals(signs[i].interface, interface) &&
            (klass_is_a(klass, signs[i].base) ||
             (string_starts_with(klass->name, "java.util.") && string_ends_with(klass->name, signs[i].ending))))
            return true;
    }
    return false;
}
