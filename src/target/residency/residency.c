#include "target/residency/residency.h"

#include "base/cstring.h"
#include "target/facts.h"
#include "target/procfs.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ENTRIES_PER_READ = 4096,
    EXCLUSIVE_BIT = 56,
    FILE_BIT = 61,
    PRESENT_BIT = 63
};

/* The page map has an entry for each page that is reserved, and a sanitizer or a database can reserve terabytes. */
static const uint64_t LONGEST_EMPTY_STRETCH = UINT64_C(64) << 30;

/* What smaps counts in one mapping. */
struct counted_mapping {
    uint64_t start, end, resident, anonymous;
};

/* The page of zeros is present but not resident. Only the count tells it from a page that is shared since a fork. */
static uint64_t find_pages(int pagemap, const struct counted_mapping *mapping, bool takes_shared, range_list *out) {
    uint64_t page = getpagesize(), entries[ENTRIES_PER_READ], found = 0, last = mapping->start;
    bool takes_files = mapping->anonymous < mapping->resident;
    out->count = 0;
    for (uint64_t address = mapping->start;
         address < mapping->end && found < mapping->resident && address - last < LONGEST_EMPTY_STRETCH;) {
        size_t wanted = MIN_OF((mapping->end - address) / page, ENTRIES_PER_READ);
        ssize_t got = pread(pagemap, entries, wanted * 8, (off_t)(address / page * 8));
        if (got < 8)
            break;
        for (ssize_t i = 0; i < got / 8 && found < mapping->resident; i++, address += page) {
            bool counts = entries[i] >> FILE_BIT & 1 ? takes_files : takes_shared || entries[i] >> EXCLUSIVE_BIT & 1;
            if (!(entries[i] >> PRESENT_BIT) || !counts)
                continue;
            ranges_add(out, address, address + page);
            found += page;
            last = address;
        }
    }
    return found;
}

static void describe_mapping(int pagemap, const struct counted_mapping *mapping, struct buffer *out) {
    range_list pages = {0};
    uint64_t found = mapping->resident;
    if (found >= mapping->end - mapping->start)
        ranges_add(&pages, mapping->start, mapping->end);
    else if (find_pages(pagemap, mapping, false, &pages) < found)
        found = find_pages(pagemap, mapping, true, &pages);
    /* A running process may give pages back between the two readings. To find none means that there is no page map. */
    if (mapping->resident && !found)
        buffer_printf(out, "%" PRIx64 "-%" PRIx64 "?\n", mapping->start, mapping->start + mapping->resident);
    VECTOR_EACH (range, &pages)
        buffer_printf(out, "%" PRIx64 "-%" PRIx64 "\n", range->start, range->end);
    VECTOR_FREE(&pages);
}

static uint64_t bytes_of_line(const char *line) {
    return strtoull(line + strcspn(line, " \t"), NULL, 10) * 1024;
}

bool residency_describe(const struct target *process, struct buffer *out) {
    struct buffer smaps = {0};
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/pagemap", process->pid);
    int pagemap = open(path, O_RDONLY | O_CLOEXEC); /* Without it, each read fails. */
    bool was_read = procfs_read(process->pid, "smaps", &smaps);
    struct counted_mapping mapping = {0};
    char *rest = buffer_string(&smaps);
    for (char *line; was_read && (line = strsep(&rest, "\n"));) {
        if (!isupper((unsigned char)*line)) {
            describe_mapping(pagemap, &mapping, out);
            mapping = (struct counted_mapping){.start = strtoull(line, &line, 16)};
            mapping.end = *line ? strtoull(line + 1, NULL, 16) : 0;
        } else if (string_starts_with(line, "Rss:") || strstr(line, "_Hugetlb:")) {
            mapping.resident += bytes_of_line(line);
        } else if (string_starts_with(line, "Anonymous:")) {
            mapping.anonymous = bytes_of_line(line);
        }
    }
    if (pagemap >= 0)
        close(pagemap);
    buffer_free(&smaps);
    return out->length;
}

/* A core may hold all of a mapped file, whatever was resident. Shared memory has the name of a deleted one. */
static void find_pages_with_content(const struct target *target, range_list *out) {
    static const uint8_t zeros[PAGE_BYTES];
    struct buffer unused = {0};
    for (uint64_t address = 0; (address = target_next_present(target, address)) < UINT64_MAX - PAGE_BYTES;) {
        const struct mapping *mapping = target_mapping_at(target, address);
        if (mapping && !string_ends_with(mapping->path, " (deleted)")) {
            address = mapping->end;
            continue;
        }
        size_t size = PAGE_BYTES;
        const uint8_t *bytes = target_span(target, address, &size, &unused);
        if (size && memcmp(bytes, zeros, size) != 0)
            ranges_add(out, address, address + size);
        address += PAGE_BYTES;
    }
    buffer_free(&unused);
}

enum residency_source residency_read(const struct target *target, range_list *out) {
    struct buffer text = {0};
    enum residency_source source = RESIDENCY_EXACT;
    target_read_fact(target, FACT_RESIDENT, &text); /* Without it the text is empty. */
    char *rest = buffer_string(&text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        uint64_t start = strtoull(line, &line, 16), end = *line ? strtoull(line + 1, &line, 16) : 0;
        ranges_add(out, start, end);
        source = *line ? RESIDENCY_BY_MAPPING : source;
    }
    buffer_free(&text);
    if (!out->count && !target->is_live) {
        find_pages_with_content(target, out);
        source = RESIDENCY_BY_CONTENT;
    }
    ranges_make_set(out);
    return source;
}

uint64_t residency_swapped_bytes(const struct target *target) {
    struct buffer status = {0};
    const char *line =
        target_read_fact(target, FACT_STATUS, &status) ? strstr(buffer_string(&status), "\nVmSwap:") : NULL;
    uint64_t bytes = line ? bytes_of_line(line) : 0;
    buffer_free(&status);
    return bytes;
}
