#include "target/target.h"

#include "base/cstring.h"
#include "base/words.h"
#include "target/backend.h"
#include "target/kept.h"

#include <limits.h>

static struct error *open_by_name(struct target *target, const char *name) {
    if (!string_is_number(name))
        return core_open(target, name);
    unsigned long long pid = strtoull(name, NULL, 10);
    if (pid == 0 || pid > INT_MAX)
        return error_new(ERROR_NOT_FOUND, "there is no process %s; `jloupe ps` lists the JVMs here", name);
    return process_open(target, (pid_t)pid);
}

struct error *target_open(const char *name, const char *sysroot, struct warnings *warnings, struct target **out) {
    struct target *target = memory_allocate(1, sizeof *target);
    target->sysroot = sysroot;
    target->warnings = warnings;
    struct error *error = open_by_name(target, name);
    if (error)
        target_close(target);
    *out = error ? NULL : target;
    return error;
}

void target_close(struct target *target) {
    if (!target)
        return;
    if (target->backend)
        target->backend->close(target);
    kept_close(target);
    VECTOR_EACH (module, &target->modules)
        module_close(*module);
    VECTOR_FREE(&target->modules);
    VECTOR_FREE(&target->libraries);
    VECTOR_FREE(&target->facts);
    VECTOR_FREE(&target->mappings);
    VECTOR_FREE(&target->threads);
    arena_free(&target->arena);
    free(target);
}

void target_forget_memory(struct target *target) {
    memset(target->pages, 0, sizeof target->pages);
}

static const uint8_t *page_bytes(struct target *target, uint64_t address) {
    uint64_t number = address >> PAGE_SHIFT;
    const struct cached_page *page = &target->pages[number % CACHED_PAGES];
    if (page->number_plus_one == number + 1 + target->page_tag ||
        (number && target->backend->load_page(target, number)))
        return page->bytes + address % PAGE_BYTES;
    target->fault_count++;
    target->loss_count += target_has_lost(target, address);
    target->fault_address = address;
    return NULL;
}

bool target_read(struct target *target, uint64_t address, void *out, size_t size) {
    for (size_t done = 0; done < size;) {
        const uint8_t *bytes = page_bytes(target, address + done);
        if (!bytes) {
            memset(out, 0, size);
            return false;
        }
        size_t part = MIN_OF(size - done, PAGE_BYTES - (address + done) % PAGE_BYTES);
        memcpy((uint8_t *)out + done, bytes, part);
        done += part;
    }
    if (UNLIKELY(target->page_tag))
        kept_note_read(target, address, out, size);
    return true;
}

const char *target_string(struct target *target, uint64_t address, size_t limit, struct arena *arena) {
    for (size_t length = 0; length <= limit;) {
        const uint8_t *bytes = page_bytes(target, address + length);
        if (!bytes)
            return NULL;
        size_t available = PAGE_BYTES - (address + length) % PAGE_BYTES;
        size_t part = strnlen((const char *)bytes, available);
        length += part;
        if (part < available && length <= limit) {
            char *text = arena_allocate(arena, length + 1, 1);
            return target_read(target, address, text, length) ? text : NULL;
        }
    }
    return NULL;
}

const uint8_t *target_span(const struct target *target, uint64_t address, size_t *size, struct buffer *scratch) {
    return target->backend->span(target, address, size, scratch);
}

uint64_t target_span_start(const struct target *target, uint64_t address) {
    return target->is_live ? ALIGN_DOWN(address, PAGE_BYTES) : core_segment_start(target, address);
}

const struct mapping *target_mapping_at(const struct target *target, uint64_t address) {
    const struct mapping *mapping = VECTOR_FLOOR(&target->mappings, address);
    return mapping && address < mapping->end ? mapping : NULL;
}
