/* What the kernel tells of a process's mappings and their pages. */
#include "base/cstring.h"
#include "target/capture/plan.h"
#include "target/procfs.h"

#include <ctype.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* A line such as "7f00-7f80 rw-s 00000000 00:01 42   /memfd:java_heap (deleted)". */
static struct segment *add_segment(struct capture *capture, char *line) {
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = *line ? strtoull(line + 1, &line, 16) : 0;
    /* The list of a running process can repeat a range. */
    if (strlen(line) < sizeof " rwxp" ||
        (capture->segments.count && mapping.start < VECTOR_LAST(&capture->segments)->mapping.end))
        return NULL;
    char *permissions = line + 1;
    mapping.protection = (permissions[0] == 'r') * PROT_READ | (permissions[1] == 'w') * PROT_WRITE |
                         (permissions[2] == 'x') * PROT_EXEC;
    mapping.is_shared = permissions[3] == 's';
    mapping.file_offset = strtoull(permissions + 4, &line, 16);
    unsigned major = strtoul(line, &line, 16), minor = *line ? strtoul(line + 1, &line, 16) : 0;
    uint64_t inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    mapping.path = *line ? arena_copy_text(&capture->arena, line, strlen(line)) : "";
    VECTOR_PUSH(&capture->segments, {.mapping = mapping, .device = makedev(major, minor), .inode = inode});
    return VECTOR_LAST(&capture->segments);
}

/* A line of smaps such as "Anonymous:  132 kB". */
static void add_detail(struct segment *segment, const char *line) {
    const char *colon = strchr(line, ':');
    uint64_t bytes = colon ? strtoull(colon + 1, NULL, 10) * 1024 : 0;
    if (string_starts_with(line, "Anonymous:") || string_starts_with(line, "Swap:") ||
        (string_starts_with(line, "Private_Hugetlb:") && !segment->mapping.is_shared))
        segment->private_bytes += bytes;
    else if (string_starts_with(line, "Shared_Clean:") || string_starts_with(line, "Shared_Dirty:"))
        segment->borrowed_bytes += bytes;
    else if (string_starts_with(line, "VmFlags:"))
        segment->is_filled_on_demand = strstr(line, " um");
}

static void read_list(struct capture *capture, const char *name) {
    struct buffer text = {0};
    bool was_read = procfs_read(capture->target->pid, name, &text);
    char *rest = buffer_string(&text);
    struct segment *segment = NULL;
    for (char *line; was_read && (line = strsep(&rest, "\n")) && *line;) {
        if (!isupper((unsigned char)*line))
            segment = add_segment(capture, line);
        else if (segment)
            add_detail(segment, line);
    }
    buffer_free(&text);
}

static bool counts_pages(const struct capture *capture) {
    VECTOR_EACH (segment, &capture->segments) {
        if (segment->private_bytes)
            return true;
    }
    return false;
}

struct error *capture_read_mappings(struct capture *capture) {
    if (capture->is_paused)
        read_list(capture, "smaps");
    if (!capture->segments.count)
        read_list(capture, "maps");
    /* Every process has pages of its own. A sandbox that counts none has no page map worth the name either. */
    if (capture->is_paused && capture->pagemap >= 0 && !counts_pages(capture)) {
        close(capture->pagemap);
        capture->pagemap = -1;
    }
    return capture->segments.count ? NULL : capture_ended_error(capture);
}

static bool is_kill_pending(const char *status, const char *label) {
    const char *line = strstr(status, label);
    return line && strtoull(line + strlen(label), NULL, 16) >> (SIGKILL - 1) & 1;
}

struct error *capture_check_alive(const struct capture *capture) {
    struct buffer file = {0};
    bool was_read = procfs_read(capture->target->pid, "status", &file);
    const char *status = buffer_string(&file);
    /* A process that has let go of its memory tells no size. */
    bool is_alive = was_read && strstr(status, "\nVmSize:") && !is_kill_pending(status, "\nShdPnd:") &&
                    !is_kill_pending(status, "\nSigPnd:");
    buffer_free(&file);
    return is_alive ? NULL : capture_ended_error(capture);
}

static enum page_use decode_entry(uint64_t entry) {
    enum {
        EXCLUSIVE_BIT = 56,
        WRITE_PROTECTED_BIT = 57,
        GUARD_BIT = 58,
        FILE_BIT = 61,
        SWAPPED_BIT = 62
    };
    if (!(entry >> SWAPPED_BIT))
        return PAGE_ABSENT;
    /* Before Linux 4.2, bits 55 to 60 hold the page shift. A shift of 12 sets bits 57 and 58, and one of 16 bit 59. */
    bool is_old = (entry >> WRITE_PROTECTED_BIT & 3) == 3 || entry >> (GUARD_BIT + 1) & 1;
    if (!is_old && entry >> GUARD_BIT & 1)
        return PAGE_GUARD;
    if (entry >> FILE_BIT & 1)
        return PAGE_OF_FILE;
    return is_old || entry >> SWAPPED_BIT & 1 || entry >> EXCLUSIVE_BIT & 1 ? PAGE_PRIVATE : PAGE_BORROWED;
}

void capture_read_page_uses(const struct capture *capture, uint64_t address, size_t count, uint8_t *uses) {
    /* On AArch64 and PPC64 a page of the kernel's may be several of ours. */
    unsigned shift = __builtin_ctz(getpagesize());
    uint64_t entries[PAGES_PER_PIECE], first = address >> shift, last = (address + count * PAGE_BYTES - 1) >> shift;
    ssize_t got = pread(capture->pagemap, entries, (last + 1 - first) * 8, (off_t)(first * 8));
    for (size_t i = 0; i < count; i++) {
        ssize_t index = (ssize_t)(((address + i * PAGE_BYTES) >> shift) - first);
        uses[i] = index < got / 8 ? decode_entry(entries[index]) : PAGE_UNKNOWN;
    }
}
