#include "hotspot/runtime/vmstructs.h"

#include "base/cstring.h"
#include "hotspot/runtime/stage.h"
#include "target/symbols.h"

#include <stdio.h>

enum {
    LONGEST_NAME = 300,
    LONGEST_TABLE = 20000
};

struct reader {
    struct vmstructs *tables;
    struct module *libjvm;
    struct target *target;
    bool lacks_symbol;
};

static uint64_t exported_word(struct reader *reader, const char *table, const char *suffix) {
    char name[100];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, suffix);
    uint64_t address = symbols_find_exported(reader->libjvm, name);
    reader->lacks_symbol |= !address;
    return address ? target_word(reader->target, address) : 0;
}

/* NULL at the entry that ends a table. */
static const char *string_at(struct reader *reader, uint64_t slot) {
    uint64_t address = target_word(reader->target, slot);
    return address ? target_string(reader->target, address, LONGEST_NAME, &reader->tables->arena) : NULL;
}

static struct vmstructs_entry *add(struct vmstructs *tables, const char *name, uint64_t value) {
    struct vmstructs_entry *entry = ARENA_NEW(&tables->arena, struct vmstructs_entry);
    *entry = (struct vmstructs_entry){.name = name, .value = value, .width = 8};
    map_put(&tables->by_hash, hash_bytes(name, strlen(name)), entry);
    return entry;
}

const struct vmstructs_entry *vmstructs_find(const struct vmstructs *tables, const char *name, size_t length) {
    const struct vmstructs_entry *entry = map_get(&tables->by_hash, hash_bytes(name, length));
    return entry && strlen(entry->name) == length && memcmp(entry->name, name, length) == 0 ? entry : NULL;
}

/* Types and both kinds of constant are each a table of names and numbers. */
static void read_numbers(struct reader *reader, const char *table, const char *name_column, const char *value_column,
                         size_t width) {
    uint64_t row = exported_word(reader, table, "s"), stride = exported_word(reader, table, "EntryArrayStride");
    uint64_t name_offset = exported_word(reader, table, name_column);
    uint64_t value_offset = exported_word(reader, table, value_column);
    const char *name;
    for (int i = 0; i < LONGEST_TABLE && (name = string_at(reader, row + name_offset)); i++, row += stride) {
        uint64_t value = target_number(reader->target, row + value_offset, width);
        add(reader->tables, name, width == 4 ? (uint64_t)(int32_t)value : value);
    }
}

static uint8_t width_of(const struct vmstructs *tables, const char *type) {
    if (!type || strchr(type, '*'))
        return 8;
    while (string_starts_with(type, "const ") || string_starts_with(type, "volatile "))
        type = strchr(type, ' ') + 1;
    size_t length = strlen(type);
    if (string_ends_with(type, " const") || string_ends_with(type, " volatile"))
        length = strrchr(type, ' ') - type;
    const struct vmstructs_entry *entry = vmstructs_find(tables, type, length);
    return entry && entry->value >= 1 && entry->value <= 8 ? (uint8_t)entry->value : 8;
}

static void read_fields(struct reader *reader) {
    uint64_t row = exported_word(reader, "Struct", "s"), stride = exported_word(reader, "Struct", "EntryArrayStride");
    uint64_t owner_column = exported_word(reader, "Struct", "EntryTypeNameOffset");
    uint64_t name_column = exported_word(reader, "Struct", "EntryFieldNameOffset");
    uint64_t type_column = exported_word(reader, "Struct", "EntryTypeStringOffset");
    uint64_t static_column = exported_word(reader, "Struct", "EntryIsStaticOffset");
    uint64_t offset_column = exported_word(reader, "Struct", "EntryOffsetOffset");
    uint64_t address_column = exported_word(reader, "Struct", "EntryAddressOffset");
    const char *owner, *name;
    for (int i = 0; i < LONGEST_TABLE && (owner = string_at(reader, row + owner_column)) &&
                    (name = string_at(reader, row + name_column));
         i++, row += stride) {
        bool is_static = target_number(reader->target, row + static_column, 4);
        struct vmstructs_entry *entry =
            add(reader->tables, arena_printf(&reader->tables->arena, "%s::%s", owner, name),
                target_word(reader->target, row + (is_static ? address_column : offset_column)));
        entry->is_static = is_static;
        entry->type_name = string_at(reader, row + type_column);
        entry->width = width_of(reader->tables, entry->type_name);
    }
}

/* The stacks are neither there nor cut off. */
static bool omits_private_memory(const struct target *target) {
    VECTOR_EACH (thread, &target->threads) {
        uint64_t sp = thread->registers.value[target->arch->sp_register];
        if (target_next_present(target, sp) == sp)
            return false;
    }
    return target->threads.count && !target_has_lost_any(target) && !target->warnings->is_partial;
}

static struct error *explain_failure(const struct reader *reader) {
    struct module *libjvm = reader->libjvm;
    const char *name = reader->target->name;
    enum module_file file = module_open_file(libjvm);
    if (omits_private_memory(reader->target))
        return error_new(ERROR_FAILED,
                         "%s was written without the process's own memory; set bit 0 of /proc/PID/coredump_filter, as "
                         "the default 0x33 does, and take it again",
                         name);
    if (!reader->target->is_live && file == MODULE_FILE_MISSING)
        return error_new(ERROR_NOT_FOUND,
                         "%s needs the libjvm.so that it ran with, and %s is missing; copy that JDK here and name its "
                         "folder with --sysroot DIR",
                         name, libjvm->path);
    if (!reader->target->is_live && file == MODULE_FILE_DIFFERS)
        return error_new(
            ERROR_NOT_FOUND,
            "%s needs the libjvm.so that it ran with, and %s is another build; copy the right JDK here and "
            "name its folder with --sysroot DIR",
            name, libjvm->file_path);
    if (reader->lacks_symbol)
        return error_new(
            ERROR_UNSUPPORTED,
            "%s does not export HotSpot's structure tables, so it cannot be read from outside; use its own "
            "jcmd, or the server VM of a standard JDK",
            libjvm->path);
    /* The tables are filled in while the library is loaded. */
    if (reader->target->is_live)
        return stage_too_early(reader->target);
    return error_new(ERROR_CORRUPT,
                     "the JVM's structure tables cannot be read in %s; the core is cut short or damaged, so take it "
                     "again",
                     name);
}

struct error *vmstructs_read(struct vmstructs *tables, struct module *libjvm) {
    struct reader reader = {tables, libjvm, libjvm->target, false};
    uint64_t faults = reader.target->fault_count;
    read_numbers(&reader, "Type", "EntryTypeNameOffset", "EntrySizeOffset", 8);
    read_numbers(&reader, "IntConstant", "EntryNameOffset", "EntryValueOffset", 4);
    read_numbers(&reader, "LongConstant", "EntryNameOffset", "EntryValueOffset", 8);
    size_t without_fields = tables->by_hash.count;
    read_fields(&reader);
    if (reader.lacks_symbol || reader.target->fault_count != faults || tables->by_hash.count == without_fields)
        return explain_failure(&reader);
    return NULL;
}

void vmstructs_free(struct vmstructs *tables) {
    map_free(&tables->by_hash);
    arena_free(&tables->arena);
}
