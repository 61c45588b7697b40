/* The rows of the account, which add up to what is resident. */
#include "analysis/memory/steps.h"
#include "analysis/phrases.h"

enum {
    LEAST_LOST_BYTES = 1 << 20
};

const struct described_use described_uses[USE_KINDS] = {
    [USE_HEAP_LIVE] = {"heap_live", "Java heap: live", "live objects"},
    [USE_HEAP_SOFT] = {"heap_soft", "Java heap: held by soft references", "softly held objects"},
    [USE_HEAP_GARBAGE] = {"heap_garbage", "Java heap: garbage", "garbage in the heap"},
    [USE_HEAP_WASTE] = {"heap_humongous_waste", "Java heap: waste of humongous regions", "waste of humongous regions"},
    [USE_HEAP_EMPTY] = {"heap_empty", "Java heap: committed but empty", "empty heap"},
    [USE_METASPACE] = {"metaspace", "Metaspace", "metaspace"},
    [USE_SHARED_CLASSES] = {"shared_classes", "Shared class archive", "the archive of shared classes"},
    [USE_CODE_CACHE] = {"code_cache", "Code cache", "compiled code"},
    [USE_COLLECTOR] = {"collector", "Collector's tables", "the collector's own tables"},
    [USE_STACKS] = {"stacks", "Thread stacks", "thread stacks"},
    [USE_DIRECT_BUFFERS] = {"direct_buffers", "Direct buffers", "direct memory"},
    [USE_NETTY] = {"netty", "Netty's direct memory", "direct memory"},
    [USE_SEGMENTS] = {"foreign_memory", "Foreign-memory arenas", "native memory"},
    [USE_ZLIB] = {"zlib", "malloc: Deflaters and Inflaters", "malloc memory"},
    [USE_HANDLES] = {"handles", "malloc: blocks that Java fields point to", "malloc memory"},
    [USE_MALLOC] = {"malloc_used", "malloc: in use by the JVM and libraries",
                    "malloc memory that the JVM or a native library uses, and that no known Java object owns"},
    [USE_MALLOC_FREE] = {"malloc_free", "malloc: free but kept",
                         "memory that was freed, and that glibc's malloc keeps"},
    [USE_OTHER_ALLOCATOR] = {"other_allocator", "malloc: another allocator", "memory"},
    [USE_LIBRARIES] = {"libraries", "Libraries", "the code and data of libraries"},
    [USE_FILES] = {"mapped_files", "Mapped files", "mapped files"},
    [USE_UNEXPLAINED] = {"unexplained", "Unexplained",
                         "unexplained: anonymous mappings that neither malloc nor a known part of the JVM has made"},
};

static void take(struct use_row *row, uint64_t size, uint64_t *resident) {
    row->size = size;
    row->resident = MIN_OF(size, *resident);
    *resident -= row->resident;
}

/* Objects are written when they are made, so what is not resident is taken to be the empty part, then the garbage. */
static void add_heap(struct overview_builder *builder) {
    const struct memory_account *account = builder->account;
    struct use_row *uses = builder->out->uses, *waste = &uses[USE_HEAP_WASTE];
    waste->size = ranges_size(&builder->humongous_waste);
    VECTOR_EACH (range, &builder->humongous_waste)
        waste->resident += ranges_overlap(&account->resident[AREA_HEAP], range->start, range->end);
    uint64_t live = builder->out->heap.bytes, held = live + builder->soft_bytes;
    uint64_t garbage = LESS_BY(account->use.heap.used, held + (account->heap_use_lacks_waste ? 0 : waste->size));
    uint64_t resident = ranges_size(&account->resident[AREA_HEAP]) - waste->resident;
    if (account->is_by_content)
        resident = MAX_OF(resident, held + garbage);
    take(&uses[USE_HEAP_LIVE], live, &resident);
    take(&uses[USE_HEAP_SOFT], builder->soft_bytes, &resident);
    take(&uses[USE_HEAP_GARBAGE], garbage, &resident);
    uses[USE_HEAP_EMPTY].resident = resident;
    uses[USE_HEAP_EMPTY].size = LESS_BY(account->use.heap.committed, held + garbage + waste->size);
    if (waste->size)
        waste->note = phrase_count(&builder->out->arena, builder->out->humongous_objects, "object");
}

static void add_areas(struct overview_builder *builder) {
    static const enum use_kind use_of_area[AREA_COUNT] = {
        [AREA_METASPACE] = USE_METASPACE,     [AREA_SHARED_CLASSES] = USE_SHARED_CLASSES,
        [AREA_CODE_CACHE] = USE_CODE_CACHE,   [AREA_COLLECTOR] = USE_COLLECTOR,
        [AREA_STACKS] = USE_STACKS,           [AREA_MALLOC_USED] = USE_MALLOC,
        [AREA_MALLOC_FREE] = USE_MALLOC_FREE, [AREA_OTHER_ALLOCATOR] = USE_OTHER_ALLOCATOR,
        [AREA_LIBRARIES] = USE_LIBRARIES,     [AREA_FILES] = USE_FILES,
        [AREA_UNEXPLAINED] = USE_UNEXPLAINED,
    };
    const struct memory_account *account = builder->account;
    struct use_row *uses = builder->out->uses;
    struct arena *arena = &builder->out->arena;
    for (enum memory_area area = AREA_HEAP + 1; area < AREA_COUNT; area++)
        uses[use_of_area[area]].resident = ranges_size(&account->resident[area]);
    uses[USE_METASPACE].size = account->use.metaspace.is_known ? account->use.metaspace.committed : 0;
    uses[USE_CODE_CACHE].size = account->use.code_cache.committed;
    uses[USE_STACKS].size = account->stack_bytes;
    uses[USE_STACKS].note = phrase_count(arena, account->thread_count, "thread");
    if (account->malloc_arenas)
        uses[USE_MALLOC_FREE].note = phrase_count(arena, account->malloc_arenas, "arena");
    uses[USE_OTHER_ALLOCATOR].is_estimate = true;
    if (account->other_allocator)
        uses[USE_OTHER_ALLOCATOR].note =
            arena_printf(arena, "%s, taken to have all that nothing else explains", account->other_allocator);
}

/* No cleaner frees what Netty counts by itself. The place of a lost buffer is not known, only that malloc has it. */
static void add_lost_netty_buffers(struct overview_builder *builder) {
    struct memory_overview *out = builder->out;
    struct use_row *netty = &out->uses[USE_NETTY];
    uint64_t counted, limit, found = netty->size + out->owners[OWNER_WRAPPER].bytes;
    if (!netty_read_limit(builder->heap, &counted, &limit) || counted < found + LEAST_LOST_BYTES)
        return;
    out->netty_lost_bytes = counted - found;
    struct use_row *source = &out->uses[out->other_allocator ? USE_OTHER_ALLOCATOR : USE_MALLOC];
    uint64_t resident = MIN_OF(out->netty_lost_bytes, source->resident);
    source->resident -= resident;
    netty->resident += resident;
    netty->size += out->netty_lost_bytes;
    netty->is_estimate = true;
    netty->note = arena_printf(&out->arena, "%s of it in buffers that were lost without release()",
                               phrase_size(&out->arena, out->netty_lost_bytes));
}

void overview_add_uses(struct overview_builder *builder) {
    struct memory_overview *out = builder->out;
    struct use_row *uses = out->uses;
    uses[USE_HEAP_LIVE].size = out->heap.bytes;
    uses[USE_HEAP_SOFT].size = builder->soft_bytes;
    if (builder->account) {
        add_heap(builder);
        add_areas(builder);
    }
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++) {
        struct use_row *row = &uses[described_owners[kind].use];
        if (kind == OWNER_MAPPED_BUFFER)
            continue; /* The row of files has them already. */
        row->size += out->owners[kind].bytes;
        row->resident += out->owners[kind].resident;
        /* A sliver does not make an estimate of the whole. */
        row->is_estimate |= out->owners[kind].is_estimate && out->owners[kind].bytes > row->size / 100;
    }
    add_lost_netty_buffers(builder);
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        bool is_of_files = use == USE_SHARED_CLASSES || use == USE_LIBRARIES || use == USE_FILES;
        uses[use].is_checked = out->has_account && !(out->is_estimate && is_of_files);
        uses[use].is_estimate |= out->is_estimate;
        uses[use].resident = uses[use].is_checked ? uses[use].resident : 0;
        out->resident += uses[use].resident;
    }
}

uint64_t overview_heap_resident(const struct memory_overview *overview) {
    uint64_t bytes = 0;
    for (enum use_kind use = USE_HEAP_LIVE; use <= USE_HEAP_EMPTY; use++)
        bytes += overview->uses[use].resident;
    return bytes;
}

enum use_kind overview_largest_use(const struct memory_overview *overview, enum use_kind except) {
    enum use_kind largest = USE_HEAP_LIVE;
    uint64_t most = except == USE_HEAP_LIVE ? 0 : overview_heap_resident(overview);
    for (enum use_kind use = USE_HEAP_EMPTY + 1; use < USE_KINDS; use++) {
        if (use != except && overview->uses[use].resident >= most) {
            most = overview->uses[use].resident;
            largest = use;
        }
    }
    return largest;
}
