#include "base/budget/budget.h"

#include "base/budget/memory_limits.h"
#include "base/macros.h"

#include <stdatomic.h>

enum {
    MOST_LAST_ROOM = 128 << 20
};

static _Atomic uint64_t protected_size, protected_growth, file_bytes, lasting_bytes;

void budget_protect(int pid, uint64_t full_size) {
    struct process_memory memory = process_memory_read(pid);
    /* Shared memory counts once for each of its mappings, of which ZGC has up to three. */
    uint64_t size = memory.private_bytes + memory.shared_bytes / 3;
    protected_growth = MAX_OF(LESS_BY(full_size, size), size / 8);
    protected_size = size;
}

void budget_count_file(uint64_t bytes, bool is_lasting) {
    lasting_bytes += is_lasting ? bytes : 0;
    file_bytes += bytes;
}

static uint64_t expected_growth(const struct memory_limit *limit, uint64_t others) {
    /* A cgroup that holds far less than the process is not the one that the process is in. */
    if (protected_size && others >= protected_size / 2)
        return protected_growth;
    return limit->is_cgroup ? others : 0;
}

static void lower(uint64_t *value, uint64_t bound) {
    *value = MIN_OF(*value, bound);
}

static void apply(struct budget *budget, const struct memory_limit *limit) {
    /* Shares are of the room that there would be without jloupe, so they do not creep up as it takes them. */
    uint64_t whole = limit->room + budget->held;
    uint64_t growth = expected_growth(limit, LESS_BY(limit->size, whole));
    uint64_t spare = MAX_OF(LESS_BY(whole, growth) / 4 * 3, whole / 8), most = (whole + limit->swap_room) / 4 * 3;
    uint64_t left_behind = lasting_bytes;
    uint64_t lasting = limit->is_cgroup ? spare + limit->swap_room / 2 : most;
    lower(&budget->spare, LESS_BY(spare, budget->held));
    lower(&budget->most, LESS_BY(most, budget->held));
    lower(&budget->lasting, LESS_BY(lasting, left_behind));
    lower(&budget->room, limit->room);
    /* For the machine as a whole, the kernel makes writers wait by itself. */
    if (limit->is_cgroup)
        lower(&budget->writable, LESS_BY(limit->room / 2, limit->unwritten));
    /* jloupe leaves at least a quarter, so the neighbours have taken half of that since. */
    budget->is_used_up |= limit->room + limit->swap_room < MIN_OF(whole / 8, MOST_LAST_ROOM);
}

struct budget budget_read(void) {
    const uint64_t unlimited = UINT64_C(1) << 62;
    struct budget budget = {.spare = unlimited,
                            .most = unlimited,
                            .lasting = unlimited,
                            .writable = unlimited,
                            .room = unlimited,
                            .held = process_memory_read(0).private_bytes + file_bytes};
    struct memory_limit limits[MOST_MEMORY_LIMITS];
    for (size_t i = memory_limits_read(limits); i--;)
        apply(&budget, &limits[i]);
    return budget;
}
