#include "target/symbols.h"

#include "base/cstring.h"
#include "base/map.h"
#include "base/words.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <libiberty/demangle.h>

enum {
    MOST_CHOICES = 4096
};

struct table {
    const uint8_t *entries; /* Elf64_Sym at any alignment. */
    size_t count;
    const char *names;
    size_t names_size;
};

struct function {
    uint64_t start, end;
    const char *name;
    bool is_demangled;
};

struct symbols {
    struct table exported, private;
    bool private_was_tried, functions_are_listed;
    struct mapped_file debug_file;
    Elf *debug_elf;
    VECTOR(struct function) functions;
};

/* The image from an address of the ELF file to the end of its segment. */
static const uint8_t *bytes_at(Elf *elf, uint64_t address, size_t *size) {
    size_t image_size;
    const uint8_t *image = (const uint8_t *)elf_rawfile(elf, &image_size);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        uint64_t inside = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && inside < segment.p_filesz && segment.p_offset < image_size &&
            inside < image_size - segment.p_offset) {
            *size = MIN_OF(segment.p_filesz, image_size - segment.p_offset) - inside;
            return image + segment.p_offset + inside;
        }
    }
    *size = 0;
    return NULL;
}

/* 0 if there is no such entry. */
static uint64_t dynamic_value(const struct module *module, Elf64_Sxword tag) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        size_t left = 0;
        const uint8_t *next = segment.p_type == PT_DYNAMIC ? bytes_at(module->elf, segment.p_vaddr, &left) : NULL;
        for (Elf64_Dyn entry; left >= sizeof entry; left -= sizeof entry, next += sizeof entry) {
            memcpy(&entry, next, sizeof entry);
            if (entry.d_tag == DT_NULL)
                break;
            if (entry.d_tag == tag)
                return entry.d_un.d_val;
        }
    }
    return 0;
}

static const uint8_t *dynamic_bytes(const struct module *module, Elf64_Sxword tag, size_t *size) {
    uint64_t address = dynamic_value(module, tag);
    *size = 0;
    /* glibc relocates these addresses in memory; musl does not. */
    if (module->image && address >= module->bias)
        address -= module->bias;
    return address ? bytes_at(module->elf, address, size) : NULL;
}

static uint32_t u32_at(const uint8_t *bytes, size_t size, size_t index) {
    uint32_t value = 1; /* Ends a chain. */
    if (index < size / 4)
        memcpy(&value, bytes + index * 4, 4);
    return value;
}

/* Without section headers, only the hash tables tell how many dynamic symbols there are. */
static size_t count_dynamic_symbols(const struct module *module) {
    size_t size;
    const uint8_t *hash = dynamic_bytes(module, DT_HASH, &size);
    if (hash)
        return u32_at(hash, size, 1);
    hash = dynamic_bytes(module, DT_GNU_HASH, &size);
    if (!hash)
        return 0;
    size_t bucket_count = MIN_OF(u32_at(hash, size, 0), size), first_hashed = u32_at(hash, size, 1);
    size_t buckets = 4 + 2 * (size_t)u32_at(hash, size, 2);
    size_t last = first_hashed;
    for (size_t i = 0; i < bucket_count; i++)
        last = MAX_OF(last, u32_at(hash, size, buckets + i));
    while (!(u32_at(hash, size, buckets + bucket_count + last - first_hashed) & 1))
        last++;
    return last + 1;
}

static struct symbols *load(struct module *module) {
    if (module->symbols)
        return module->symbols;
    struct symbols *symbols = module->symbols = memory_allocate(1, sizeof *symbols);
    if (module_elf(module)) {
        size_t size, count = count_dynamic_symbols(module);
        symbols->exported.entries = dynamic_bytes(module, DT_SYMTAB, &size);
        symbols->exported.count = MIN_OF(count, size / sizeof(Elf64_Sym));
        symbols->exported.names = (const char *)dynamic_bytes(module, DT_STRTAB, &symbols->exported.names_size);
    }
    return symbols;
}

static bool read_symtab(Elf *elf, struct table *table) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *entries = elf_rawdata(section, NULL), *names = elf_rawdata(elf_getscn(elf, header.sh_link), NULL);
        if (!entries || !names || !names->d_buf)
            continue;
        *table = (struct table){entries->d_buf, entries->d_size / sizeof(Elf64_Sym), names->d_buf, names->d_size};
        return true;
    }
    return false;
}

static void read_debug_package(struct module *module, struct symbols *symbols) {
    const void *id;
    ssize_t length = dwelf_elf_gnu_build_id(module->elf, &id);
    struct buffer path = {0};
    buffer_printf(&path, "%s/usr/lib/debug/.build-id/", module->target->sysroot ? module->target->sysroot : "");
    for (ssize_t i = 0; i < length; i++)
        buffer_printf(&path, i == 1 ? "/%02x" : "%02x", ((const uint8_t *)id)[i]);
    buffer_add_string(&path, ".debug");
    if (length > 1 && mapped_file_open(&symbols->debug_file, buffer_string(&path))) {
        symbols->debug_elf = elf_memory((char *)symbols->debug_file.bytes, symbols->debug_file.size);
        read_symtab(symbols->debug_elf, &symbols->private);
    }
    buffer_free(&path);
}

static struct symbols *load_with_private(struct module *module) {
    struct symbols *symbols = load(module);
    if (!symbols->private_was_tried && module->elf && !read_symtab(module->elf, &symbols->private))
        read_debug_package(module, symbols);
    symbols->private_was_tried = true;
    return symbols;
}

/* Returns the name of a defined symbol, or NULL. */
static const char *read_entry(const struct table *table, size_t index, Elf64_Sym *symbol) {
    memcpy(symbol, table->entries + index * sizeof *symbol, sizeof *symbol);
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_name >= table->names_size)
        return NULL;
    const char *name = table->names + symbol->st_name;
    return memchr(name, '\0', table->names_size - symbol->st_name) ? name : NULL;
}

static uint64_t find(const struct module *module, const struct table *table, const char *wanted) {
    size_t size = strlen(wanted) + 1;
    for (size_t i = 0; i < table->count; i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, table->entries + i * sizeof symbol, sizeof symbol);
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_name + size <= table->names_size &&
            memcmp(table->names + symbol.st_name, wanted, size) == 0)
            return module->bias + symbol.st_value;
    }
    return 0;
}

uint64_t symbols_find_exported(struct module *module, const char *name) {
    return find(module, &load(module)->exported, name);
}

uint64_t symbols_find_private(struct module *module, const char *name) {
    return find(module, &load_with_private(module)->private, name);
}

/* Of several names for one function, the last in this order is shown: the one with the fewest leading underscores. */
static int compare_functions(const void *a, const void *b) {
    const struct function *first = a, *second = b;
    if (first->start != second->start)
        return COMPARE(first->start, second->start);
    int order = COMPARE(strspn(second->name, "_"), strspn(first->name, "_"));
    return order ? order : strcmp(second->name, first->name);
}

/* The end of the function that starts at this address of the file, by the index of .eh_frame; 0 if it has none. */
static uint64_t find_function_end(Elf *elf, uint64_t start) {
    enum {
        COUNT = 2, /* In units of 4 bytes. From the table on, each function has its start and that of its record. */
        TABLE = 3,
        LENGTH_IN_RECORD = 3
    };
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        size_t size = 0;
        const uint8_t *index = segment.p_type == PT_GNU_EH_FRAME ? bytes_at(elf, segment.p_vaddr, &size) : NULL;
        if (size < sizeof usual || memcmp(index, usual, sizeof usual) != 0)
            continue;
        for (size_t row = 0; row < MIN_OF(u32_at(index, size, COUNT), size / 8); row++) {
            if (segment.p_vaddr + (int32_t)u32_at(index, size, TABLE + 2 * row) != start)
                continue;
            uint64_t address = segment.p_vaddr + (int32_t)u32_at(index, size, TABLE + 2 * row + 1);
            const uint8_t *record = bytes_at(elf, address, &size);
            return start + u32_at(record, size, LENGTH_IN_RECORD);
        }
    }
    return 0;
}

/* A relocation with no symbol, whose addend is a resolver, has left that resolver's choice in its slot. */
static void add_choices(struct module *module, const struct map *name_by_resolver) {
    size_t size;
    const uint8_t *next = dynamic_bytes(module, DT_JMPREL, &size);
    size = MIN_OF(MIN_OF(size, dynamic_value(module, DT_PLTRELSZ)), MOST_CHOICES * sizeof(Elf64_Rela));
    uint64_t faults = module->target->fault_count;
    for (Elf64_Rela entry; size >= sizeof entry; size -= sizeof entry, next += sizeof entry) {
        memcpy(&entry, next, sizeof entry);
        const char *name = ELF64_R_SYM(entry.r_info) ? NULL : map_get(name_by_resolver, entry.r_addend);
        uint64_t start = name ? target_word(module->target, module->bias + entry.r_offset) - module->bias : 0;
        uint64_t end = name ? find_function_end(module->elf, start) : 0;
        if (end)
            VECTOR_PUSH(&module->symbols->functions, {start, end, name, false});
    }
    module->target->fault_count = faults; /* A slot that is lost only leaves a function without its name. */
}

/* glibc exports strlen and its like as resolvers, which choose code for the CPU. Only .symtab names that code. */
static void list_chosen_functions(struct module *module) {
    const struct table *table = &module->symbols->exported;
    struct map name_by_resolver = {0};
    for (size_t i = 0; i < table->count; i++) {
        Elf64_Sym symbol;
        const char *name = read_entry(table, i, &symbol);
        if (!name || ELF64_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC)
            continue;
        /* Such as strchr, rather than index. */
        if (!map_get(&name_by_resolver, symbol.st_value) || (*name != '_' && ELF64_ST_BIND(symbol.st_info) != STB_WEAK))
            map_put(&name_by_resolver, symbol.st_value, (void *)name);
    }
    if (name_by_resolver.count)
        add_choices(module, &name_by_resolver);
    map_free(&name_by_resolver);
}

static void list_functions(struct module *module) {
    struct symbols *symbols = module->symbols;
    if (!symbols->private.count)
        list_chosen_functions(module);
    const struct table *table = symbols->private.count ? &symbols->private : &symbols->exported;
    for (size_t i = 0; i < table->count; i++) {
        Elf64_Sym symbol;
        const char *name = read_entry(table, i, &symbol);
        if (name && symbol.st_size && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
            VECTOR_PUSH(&symbols->functions, {symbol.st_value, symbol.st_value + symbol.st_size, name, false});
    }
    VECTOR_SORT(&symbols->functions, compare_functions);
    symbols->functions_are_listed = true;
}

const char *symbols_function_at(struct module *module, uint64_t address, uint64_t *start) {
    struct symbols *symbols = load_with_private(module);
    if (!symbols->functions_are_listed)
        list_functions(module);
    struct function *function = VECTOR_FLOOR(&symbols->functions, address - module->bias);
    if (!function || address - module->bias >= function->end)
        return NULL;
    if (!function->is_demangled) {
        char *demangled = cplus_demangle_v3(function->name, DMGL_PARAMS | DMGL_ANSI);
        const char *name = demangled ? demangled : function->name;
        function->name = arena_copy_text(&module->arena, name, strcspn(name, "@"));
        function->is_demangled = true;
        free(demangled);
    }
    *start = function->start + module->bias;
    return function->name;
}

void symbols_free(struct symbols *symbols) {
    if (!symbols)
        return;
    elf_end(symbols->debug_elf);
    mapped_file_close(&symbols->debug_file);
    VECTOR_FREE(&symbols->functions);
    free(symbols);
}
