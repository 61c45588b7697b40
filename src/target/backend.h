/*
 * What a process and a core each provide. Private to this folder. Their state is the target's, and is freed by `close`,
 * also after an opening that has failed.
 */
#pragma once

#include "target/target.h"

struct target_backend {
    /* Puts the page into target->pages, perhaps with its neighbours. */
    bool (*load_page)(struct target *target, uint64_t number);
    const uint8_t *(*span)(const struct target *target, uint64_t address, size_t *size, struct buffer *scratch);
    void (*close)(struct target *target);
};

struct process {
    uint8_t *page_copies; /* One for each entry of target->pages, or if memory is short, for several. */
    size_t copy_count;    /* A power of two. */
    uint64_t loads, load_of_page[CACHED_PAGES]; /* Which was read before which. */
    struct pause *pause;
    struct arena paths; /* Of the present mappings. */
};

struct error *process_open(struct target *target, pid_t pid);
/* Whether a pause has reached its bound, so that the process runs again and further reading is in vain. */
bool target_pause_has_lapsed(const struct target *target);
/* Ends the tracer, if there is one, and with it any pause or hold. */
void target_dismiss_tracer(struct target *target);
/* Explains a refusal to read or trace the process. */
struct error *process_permission_error(pid_t pid);

struct error *core_open(struct target *target, const char *path);
uint64_t core_segment_start(const struct target *target, uint64_t address);
/* Takes threads and file mappings from the bytes of a PT_NOTE segment. Returns false if any is damaged. */
bool core_read_notes(struct target *target, const uint8_t *notes, size_t size);
/* NULL if the bytes start a core; otherwise an error that says what they are instead. */
struct error *core_check_kind(const char *path, const uint8_t *bytes, size_t size);

/* Marks each mapping of an ELF file with its module. Modules that are still mapped are kept, and the rest closed. */
void modules_assign(struct target *target);
void module_close(struct module *module);
