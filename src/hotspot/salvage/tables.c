/* HotSpot's tables and version, from the file of libjvm.so. None of its code is run. */
#include "base/log.h"
#include "hotspot/salvage/private.h"
#include "target/symbols.h"

#include <gelf.h>

enum {
    LARGEST_DATA = 64 << 20,
    LONGEST_BUILD = 500
};

/* libjvm's writable segments as the dynamic linker leaves them. */
struct image {
    struct module *libjvm;
    uint64_t start, size;
    uint8_t *bytes;
};

/* The library works these out when it is loaded. The rows have been the same since JDK 6. */
static const struct {
    const char *symbol;
    uint64_t value;
} columns[] = {
    {"gHotSpotVMStructEntryFieldNameOffset", 8},   {"gHotSpotVMStructEntryTypeStringOffset", 16},
    {"gHotSpotVMStructEntryIsStaticOffset", 24},   {"gHotSpotVMStructEntryOffsetOffset", 32},
    {"gHotSpotVMStructEntryAddressOffset", 40},    {"gHotSpotVMStructEntryArrayStride", 48},
    {"gHotSpotVMTypeEntrySizeOffset", 32},         {"gHotSpotVMTypeEntryArrayStride", 40},
    {"gHotSpotVMIntConstantEntryValueOffset", 8},  {"gHotSpotVMIntConstantEntryArrayStride", 16},
    {"gHotSpotVMLongConstantEntryValueOffset", 8}, {"gHotSpotVMLongConstantEntryArrayStride", 16},
};

static void store(struct image *image, uint64_t address, const void *bytes, size_t size) {
    if (address - image->start < image->size && size <= image->size - (address - image->start))
        memcpy(image->bytes + (address - image->start), bytes, size);
}

static void relocate(struct image *image) {
    const struct module *libjvm = image->libjvm;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(libjvm->elf, section));) {
        Elf_Data *data =
            gelf_getshdr(section, &header) && header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
        GElf_Rela relocation;
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
            uint64_t value = libjvm->bias + relocation.r_addend;
            if (GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE)
                store(image, libjvm->bias + relocation.r_offset, &value, 8);
        }
    }
}

/*
 * Most offsets are not in the file's copy of the tables: the compiler leaves them to code that runs at load time. That
 * code is a row of `movq $offset, cell(%rip)`. Other code has such instructions too, but for other variables, and
 * nothing but the tables and the vtables is read from the image.
 */
static void apply_stores(struct image *image, const uint8_t *code, size_t size, uint64_t address) {
    static const uint8_t opcode[] = {0x48, 0xc7, 0x05};
    struct {
        int32_t distance, value;
    } operands;
    const uint8_t *end = code + size;
    for (const uint8_t *next = code; (next = memmem(next, end - next, opcode, sizeof opcode));) {
        next += sizeof opcode;
        if ((size_t)(end - next) < sizeof operands)
            break;
        memcpy(&operands, next, sizeof operands);
        int64_t value = operands.value;
        store(image, address + (next - code) + sizeof operands + operands.distance, &value, 8);
    }
}

static void load(struct image *image) {
    struct module *libjvm = image->libjvm;
    GElf_Phdr segment;
    for (int is_code = 0; is_code <= 1; is_code++) {
        for (int i = 0; gelf_getphdr(libjvm->elf, i, &segment); i++) {
            if (segment.p_type != PT_LOAD || !salvage_is_in_file(libjvm, &segment))
                continue;
            const uint8_t *bytes = libjvm->file.bytes + segment.p_offset;
            if (!is_code && segment.p_flags & PF_W)
                store(image, libjvm->bias + segment.p_vaddr, bytes, segment.p_filesz);
            else if (is_code && segment.p_flags & PF_X)
                apply_stores(image, bytes, segment.p_filesz, libjvm->bias + segment.p_vaddr);
        }
    }
    relocate(image);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        store(image, symbols_find_exported(libjvm, columns[i].symbol), &columns[i].value, 8);
}

/* Such as "OpenJDK 64-Bit Server VM (21.0.2+13) for linux-amd64 JRE (21.0.2+13), built on ...". */
static bool find_version(struct vm *vm) {
    static const char mark[] = ") for linux-";
    const char *file = (const char *)vm->libjvm->file.bytes, *end = file + vm->libjvm->file.size;
    for (const char *found = file; (found = memmem(found, end - found, mark, strlen(mark))); found++) {
        const char *start = found;
        while (start > file && start[-1] >= ' ' && found - start < LONGEST_BUILD)
            start--;
        const char *version = memrchr(start, '(', found - start);
        if (!version || version[1] < '1' || version[1] > '9')
            continue;
        vm->runtime.version = arena_copy_text(runtime_arena(vm), version + 1, found - version - 1);
        vm->runtime.build =
            arena_copy_text(runtime_arena(vm), start, strnlen(start, MIN_OF(end - start, LONGEST_BUILD)));
        vm->runtime.release = vm_has(vm, VM_VERSION_SECURITY) ? atoi(vm->runtime.version) : 8;
        return true;
    }
    return false;
}

bool salvage_is_vtable(const struct vm *vm, uint64_t address, size_t methods) {
    const struct salvage *salvage = vm->salvage;
    if (address < salvage->data || address > salvage->data_end || methods > (salvage->data_end - address) / 8)
        return false;
    for (uint64_t i = 0, method; i < methods; i++) {
        memcpy(&method, salvage->image + (address - salvage->data) + 8 * i, 8);
        if (method < vm->libjvm->start || method >= salvage->data)
            return false;
    }
    return true;
}

struct error *salvage_open(struct vm *vm, bool is_damaged) {
    struct module *libjvm = vm->libjvm;
    enum module_file file = module_open_file(libjvm);
    LOG("salvage: the data of libjvm is %s, so its tables are rebuilt from the file", is_damaged ? "damaged" : "lost");
    if (file != MODULE_FILE_MATCHES)
        return error_new(ERROR_NOT_FOUND,
                         "%s has lost the data of its libjvm.so, which takes that very file to make up for, and %s is "
                         "%s; copy the right JDK here and name its folder with --sysroot DIR",
                         vm->target->name, file == MODULE_FILE_DIFFERS ? libjvm->file_path : libjvm->path,
                         file == MODULE_FILE_DIFFERS ? "another build" : "missing");
    struct salvage *salvage = vm->salvage = ARENA_NEW(runtime_arena(vm), struct salvage);
    salvage->is_damaged = is_damaged;
    module_find_data(libjvm, &salvage->data, &salvage->data_end);
    struct image image = {libjvm, salvage->data, salvage->data_end - salvage->data, NULL};
    bool is_read = false;
    if (vm->target->arch->elf_machine == EM_X86_64 && salvage->data_end && image.size <= LARGEST_DATA) {
        salvage->image = image.bytes = arena_allocate(runtime_arena(vm), image.size, 1);
        if (is_damaged)
            target_discard(vm->target, salvage->data, salvage->data_end);
        load(&image);
        target_set_substitute_pages(vm->target, image.start, image.bytes, image.size);
        struct error *error = layout_read(vm);
        is_read = !error && vm->runtime.layout.entries[VM_KLASS_NAME].value && find_version(vm);
        error_free(error); /* It would blame the core's own tables, where the cause is the one below. */
        salvage_begin_making_up(vm);
    }
    return is_read ? NULL
                   : error_new(ERROR_CORRUPT,
                               "%s has lost the data of its libjvm.so, which cannot be worked out from this build of "
                               "it; take the core again",
                               vm->target->name);
}
