/* The ELF headers and notes of a capture, laid out as the kernel lays out those of a core. */
#include "target/capture/format.h"
#include "target/capture/plan.h"
#include "target/facts.h"
#include "target/procfs.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/procfs.h>

static void pad_note(struct buffer *notes) {
    while (notes->length % 4)
        buffer_add_char(notes, 0);
}

static void add_note(struct buffer *notes, const char *owner, uint32_t type, const void *body, size_t size) {
    Elf64_Nhdr header = {strlen(owner) + 1, size, type};
    buffer_append(notes, &header, sizeof header);
    buffer_append(notes, owner, header.n_namesz);
    pad_note(notes);
    buffer_append(notes, body, size);
    pad_note(notes);
}

static void add_thread(const struct target *target, const struct os_thread *thread, struct buffer *notes) {
    /* Decoding a set in which each slot holds its own number tells where each register belongs. */
    uint64_t slots[ELF_NGREG];
    for (size_t i = 0; i < ELF_NGREG; i++)
        slots[i] = i;
    struct registers slot_of;
    target->arch->decode_registers(slots, &slot_of);

    struct elf_prstatus status;
    memset(&status, 0, sizeof status);
    status.pr_pid = thread->id;
    /* Slot 0 is also what a register gets that the set lacks, so these two come first. */
    status.pr_reg[slot_of.thread_pointer] = thread->registers.thread_pointer;
    status.pr_reg[slot_of.link] = thread->registers.link;
    status.pr_reg[slot_of.pc] = thread->registers.pc;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (register_is_known(&slot_of, number))
            status.pr_reg[slot_of.value[number]] = thread->registers.value[number];
    }
    add_note(notes, "CORE", NT_PRSTATUS, &status, sizeof status);
    if (target->arch->thread_pointer_note)
        add_note(notes, "LINUX", target->arch->thread_pointer_note, &thread->registers.thread_pointer,
                 sizeof thread->registers.thread_pointer);
}

void capture_add_process_notes(const struct capture *capture, struct buffer *notes) {
    const struct target *target = capture->target;
    struct buffer file = {0};
    struct elf_prpsinfo process;
    memset(&process, 0, sizeof process);
    process.pr_pid = target->pid;
    if (procfs_read(target->pid, "comm", &file) && file.length)
        memcpy(process.pr_fname, file.data, MIN_OF(file.length, sizeof process.pr_fname) - 1);
    procfs_read(target->pid, "cmdline", &file);
    for (size_t i = 0; i + 1 < MIN_OF(file.length, sizeof process.pr_psargs); i++)
        process.pr_psargs[i] = file.data[i] ? file.data[i] : ' ';
    add_note(notes, "CORE", NT_PRPSINFO, &process, sizeof process);
    if (procfs_read(target->pid, "auxv", &file))
        add_note(notes, "CORE", NT_AUXV, file.data, file.length);
    buffer_free(&file);
}

void capture_add_facts(const struct capture *capture, struct buffer *notes) {
    struct buffer text = {0}, body = {0};
    for (enum target_fact fact = 0; fact < FACT_COUNT; fact++) {
        if ((fact == FACT_SURROUNDINGS && capture->omits_surroundings) ||
            !target_read_fact(capture->target, fact, &text))
            continue;
        body.length = 0;
        buffer_append(&body, target_fact_name(fact), strlen(target_fact_name(fact)) + 1);
        buffer_append(&body, text.data, text.length);
        add_note(notes, CAPTURE_NOTE_OWNER, CAPTURE_NOTE_FACT, body.data, body.length);
    }
    buffer_free(&text);
    buffer_free(&body);
}

static void add_files(const struct capture *capture, struct buffer *notes) {
    struct buffer body = {0}, paths = {0};
    uint64_t count_and_page_size[] = {0, PAGE_BYTES};
    buffer_extend(&body, sizeof count_and_page_size);
    VECTOR_EACH (segment, &capture->segments) {
        const struct mapping *mapping = &segment->mapping;
        if (*mapping->path != '/')
            continue;
        uint64_t entry[] = {mapping->start, mapping->end, mapping->file_offset / PAGE_BYTES};
        buffer_append(&body, entry, sizeof entry);
        buffer_append(&paths, mapping->path, strlen(mapping->path) + 1);
        count_and_page_size[0]++;
    }
    memcpy(body.data, count_and_page_size, sizeof count_and_page_size);
    buffer_append(&body, paths.data, paths.length);
    add_note(notes, "CORE", NT_FILE, body.data, body.length);
    buffer_free(&body);
    buffer_free(&paths);
}

static void add_libraries(const struct capture *capture, struct buffer *notes) {
    VECTOR(struct capture_library) libraries = {0};
    VECTOR_EACH (backing, &capture->backings) {
        if ((*backing)->is_elf && (*backing)->is_planned &&
            !capture_has_lost(capture, (*backing)->offset, (*backing)->offset + (*backing)->room))
            VECTOR_PUSH(&libraries, {(*backing)->first_address, (*backing)->offset, (*backing)->size});
    }
    add_note(notes, CAPTURE_NOTE_OWNER, CAPTURE_NOTE_LIBRARIES, libraries.items,
             libraries.count * sizeof *libraries.items);
    VECTOR_FREE(&libraries);
}

typedef VECTOR(Elf64_Phdr) header_list;

static void add_load(header_list *table, const struct segment *segment, uint64_t start, uint64_t end) {
    const struct mapping *mapping = &segment->mapping;
    Elf64_Phdr header = {
        .p_type = PT_LOAD,
        .p_flags = (mapping->protection & PROT_READ ? PF_R : 0) | (mapping->protection & PROT_WRITE ? PF_W : 0) |
                   (mapping->protection & PROT_EXEC ? PF_X : 0),
        .p_offset = segment->offset + (start - mapping->start),
        .p_vaddr = start,
        .p_filesz = segment->offset ? end - start : 0,
        .p_memsz = end - start,
        .p_align = PAGE_BYTES,
    };
    if (start < end)
        VECTOR_PUSH(table, header);
}

/* A gap gets no header at all, since gdb reads zeros from one that has no bytes in the file. */
static void add_loads(const struct capture *capture, const gap_list *gaps, header_list *table) {
    size_t next_gap = 0;
    VECTOR_EACH (segment, &capture->segments) {
        uint64_t start = segment->mapping.start;
        for (; next_gap < gaps->count && gaps->items[next_gap].start < segment->mapping.end; next_gap++) {
            add_load(table, segment, start, gaps->items[next_gap].start);
            start = gaps->items[next_gap].end;
        }
        add_load(table, segment, start, segment->mapping.end);
    }
}

static void add_notes(const struct capture *capture, const struct buffer *process_notes, const gap_list *gaps,
                      struct buffer *notes) {
    const struct target *target = capture->target;
    struct capture_version version = {gaps->count ? CAPTURE_VERSION_WITH_GAPS : CAPTURE_VERSION_WHOLE, target->time};
    add_note(notes, CAPTURE_NOTE_OWNER, CAPTURE_NOTE_VERSION, &version, sizeof version);
    if (gaps->count)
        add_note(notes, CAPTURE_NOTE_OWNER, CAPTURE_NOTE_GAPS, gaps->items, gaps->count * sizeof *gaps->items);
    buffer_append(notes, process_notes->data, process_notes->length);
    add_files(capture, notes);
    add_libraries(capture, notes);
    VECTOR_EACH (thread, &target->threads) {
        if (thread->has_registers)
            add_thread(target, thread, notes);
        else
            warn_remark(target->warnings, "thread %d is stuck in the kernel, so its registers are not in the capture",
                        thread->id);
    }
}

/* The first header of the table is left for the notes. */
static struct error *write_table_and_notes(const struct capture *capture, Elf64_Phdr *table, size_t count,
                                           const struct buffer *notes) {
    const struct target *target = capture->target;
    size_t table_size = count * sizeof(Elf64_Phdr);
    struct {
        Elf64_Ehdr file;
        Elf64_Shdr section; /* Holds a count of segments that is too large for the file's header. */
    } start = {.section = {.sh_size = 1, .sh_info = count}};
    bool fits = sizeof start + table_size + notes->length <= capture->header_room;
    bool is_long = count >= PN_XNUM;
    start.file = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_CORE,
        .e_machine = target->arch->elf_machine,
        .e_version = EV_CURRENT,
        .e_phoff = fits ? sizeof start : capture->size,
        .e_shoff = is_long ? sizeof start.file : 0,
        .e_ehsize = sizeof start.file,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = MIN_OF(count, PN_XNUM),
        .e_shentsize = sizeof start.section,
        .e_shnum = is_long,
    };
    table[0] = (Elf64_Phdr){
        .p_type = PT_NOTE, .p_offset = start.file.e_phoff + table_size, .p_filesz = notes->length, .p_align = 4};
    bool is_written = capture_store(capture, table, table_size, start.file.e_phoff) &&
                      capture_store(capture, notes->data, notes->length, table[0].p_offset) &&
                      capture_store(capture, &start, sizeof start, 0);
    return is_written ? NULL : capture_write_error();
}

struct error *capture_write_headers(struct capture *capture, const struct buffer *process_notes) {
    gap_list gaps = {0};
    capture_locate_gaps(capture, &gaps);
    struct buffer notes = {0};
    add_notes(capture, process_notes, &gaps, &notes);
    header_list table = {0};
    VECTOR_PUSH(&table, {.p_type = PT_NOTE});
    add_loads(capture, &gaps, &table);
    struct error *error = write_table_and_notes(capture, table.items, table.count, &notes);
    VECTOR_FREE(&table);
    buffer_free(&notes);
    VECTOR_FREE(&gaps);
    return error;
}
