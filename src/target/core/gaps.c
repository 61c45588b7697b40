/* The pages that a capture says it lacks. No segment holds them, so reading them fails without any help from here. */
#include "base/words.h"
#include "target/core/core.h"

#include <inttypes.h>

bool core_read_gaps(struct target *target, const uint8_t *note, size_t size) {
    struct core *core = target->state;
    struct capture_gap gap;
    for (size_t next = 0; size - next >= sizeof gap; next += sizeof gap) {
        memcpy(&gap, note + next, sizeof gap);
        if (gap.start >= gap.end || (core->gaps.count && gap.start < VECTOR_LAST(&core->gaps)->end))
            return false;
        if (gap.reason == GAP_UNUSED)
            continue;
        VECTOR_PUSH(&core->gaps, {gap.start, gap.end, NULL});
        *(gap.reason == GAP_NOT_RESIDENT ? &core->not_resident_bytes : &core->unreadable_bytes) += gap.end - gap.start;
    }
    return size % sizeof gap == 0;
}

void core_warn_if_in_gap(struct target *target, uint64_t address) {
    const struct core *core = target->state;
    const struct core_segment *gap = VECTOR_FLOOR(&core->gaps, address);
    if (gap && address < gap->end && !core->unreadable_bytes)
        warn_partial(target->warnings, "this answer needs memory that the capture lacks");
}

void core_warn_of_gaps(struct target *target, const struct core *core) {
    if (core->unreadable_bytes)
        warn_partial(target->warnings,
                     "the capture lacks %" PRIu64 " bytes that could not be read from the process or its files; "
                     "try again, and look in the kernel's log for errors of the disk or the memory",
                     core->unreadable_bytes);
    /* Such memory is mostly an application's own, which few answers need. */
    if (core->not_resident_bytes)
        warn_remark(target->warnings,
                    "the capture lacks %" PRIu64 " bytes of shared memory that were not resident, as reading them "
                    "could have made the JVM grow; as root with CAP_SYS_ADMIN, jloupe gets them too",
                    core->not_resident_bytes);
}
