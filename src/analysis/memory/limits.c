/* Each limit beside its use and its holder, and whether the settings fit the container. */
#include "analysis/memory/steps.h"
#include "analysis/phrases.h"
#include "base/cstring.h"

enum {
    /* The request that fails is not counted, and a collector needs room to work. */
    REACHED_PERCENT = 90
};

const struct described_limit described_limits[LIMIT_KINDS] = {
    [LIMIT_OF_CGROUP] = {"cgroup", "Container memory", "the cgroup's memory limit"},
    [LIMIT_OF_HEAP] = {"heap", "Java heap", "-Xmx"},
    [LIMIT_OF_METASPACE] = {"metaspace", "Metaspace", "-XX:MaxMetaspaceSize"},
    [LIMIT_OF_CLASS_SPACE] = {"class_space", "Class space", "-XX:CompressedClassSpaceSize"},
    [LIMIT_OF_DIRECT_MEMORY] = {"direct_memory", "Direct memory", "-XX:MaxDirectMemorySize"},
    [LIMIT_OF_NETTY] = {"netty", "Netty's direct memory", "-Dio.netty.maxDirectMemory"},
    [LIMIT_OF_CODE_CACHE] = {"code_cache", "Code cache", "-XX:ReservedCodeCacheSize"},
};

static struct limit_row row_of(struct area_use area, uint64_t used) {
    return (struct limit_row){true, area.is_known ? used : LIMIT_UNKNOWN, area.is_known ? used : 0, area.limit,
                              .holder = NULL};
}

static void add_heap(struct overview_builder *builder, struct area_use area) {
    struct memory_overview *out = builder->out;
    struct limit_row *row = &out->limits[LIMIT_OF_HEAP];
    const struct use_row *uses = out->uses;
    uint64_t waste = uses[USE_HEAP_WASTE].size, held = uses[USE_HEAP_LIVE].size + waste;
    *row = row_of(area, held + uses[USE_HEAP_SOFT].size + uses[USE_HEAP_GARBAGE].size);
    /* Without a collector, garbage stays for good. */
    row->held = builder->heap->jvm->frees_memory || !area.is_known ? held : row->used;
    if (out->heap.suspects.count)
        row->holder = arena_printf(&out->arena, "filled by %s", out->heap.suspects.items[0].summary);
    if (waste >= held / 10 && waste)
        row->holder = arena_printf(&out->arena, "%s%s%s (%.0f%%) is the waste of humongous regions",
                                   row->holder ? row->holder : "", row->holder ? "; " : "",
                                   phrase_size(&out->arena, waste), 100.0 * (double)waste / (double)held);
}

static void add_metaspace(struct memory_overview *out, const struct memory_use *use) {
    struct limit_row *all = &out->limits[LIMIT_OF_METASPACE], *classes = &out->limits[LIMIT_OF_CLASS_SPACE];
    *all = row_of(use->metaspace, use->metaspace.committed);
    *classes = row_of(use->class_space, use->class_space.committed);
    classes->applies = use->class_space.is_known;
    uint64_t in_chunks = 0, unheld = 0;
    VECTOR_EACH (group, &out->loaders) {
        in_chunks += group->committed;
        unheld += group->holders.unreachable_bytes;
    }
    /* Some room between the chunks is of no use to anyone. Much of it is what unloading has left. */
    uint64_t spare = LESS_BY(all->held, in_chunks), freed = unheld + (in_chunks && spare > all->held / 4 ? spare : 0);
    double kept = (double)LESS_BY(all->held, freed) / (double)MAX_OF(all->held, 1);
    all->held = LESS_BY(all->held, freed);
    classes->held = (uint64_t)((double)classes->held * kept);
    if (out->loaders.count)
        all->holder = classes->holder = arena_printf(&out->arena, "filled most by %s", out->loaders.items[0].summary);
    /* Without an archive of shared classes, the JVM's own loaders can outweigh a leak. */
    VECTOR_EACH (group, &out->loaders) {
        if (group->holders.objects && group > out->loaders.items && group->committed >= in_chunks / 10)
            all->holder = classes->holder = arena_printf(&out->arena, "%s, and by %s", all->holder, group->summary);
        if (group->holders.objects)
            break;
    }
}

static void add_direct_memory(struct overview_builder *builder, struct area_use area) {
    struct memory_overview *out = builder->out;
    struct limit_row *row = &out->limits[LIMIT_OF_DIRECT_MEMORY];
    VECTOR(struct held_object) owners = {0};
    uint64_t of_netty = 0; /* Its owners are of earlier kinds, so they have taken their bytes from the buffers. */
    VECTOR_EACH (owner, &builder->search.owners) {
        of_netty += owner->kind == OWNER_DIRECT_BUFFER ? LESS_BY(owner->direct_bytes, owner->bytes) : 0;
        if (owner->direct_bytes)
            VECTOR_PUSH(&owners, {owner->object, owner->direct_bytes});
    }
    struct holders holders = {0};
    if (owners.count)
        holders_of_objects(builder->ownership, owners.items, owners.count, 1, &holders);
    *row = row_of(area, area.used);
    row->held = area.is_known ? LESS_BY(area.used, holders.unreachable_bytes) : holders.bytes;
    row->holder = holders_phrase(&out->arena, &holders);
    /* The field in which a pool keeps its chunks explains nothing. */
    if (of_netty > row->held / 2)
        row->holder = arena_printf(&out->arena, "filled by %s", overview_use_phrase(out, USE_NETTY));
    if (area.is_known && builder->account && builder->account->ignores_requests_to_collect) {
        row->held = area.used;
        if (holders.unreachable_bytes > area.used / 2)
            row->holder = arena_printf(&out->arena,
                                       "%s of it in buffers that are garbage, which -XX:+DisableExplicitGC keeps the "
                                       "JDK from having collected",
                                       phrase_size(&out->arena, holders.unreachable_bytes));
    }
    holders_free(&holders);
    VECTOR_FREE(&owners);
}

static void add_netty(struct overview_builder *builder) {
    struct memory_overview *out = builder->out;
    struct limit_row *row = &out->limits[LIMIT_OF_NETTY];
    row->applies = netty_read_limit(builder->heap, &row->used, &row->limit);
    row->held = row->used;
    if (out->netty_lost_bytes > row->used / 2)
        row->holder = out->uses[USE_NETTY].note;
    else if (row->applies)
        row->holder = arena_printf(&out->arena, "filled by %s", overview_use_phrase(out, USE_NETTY));
}

static bool is_shared_memory(const char *path) {
    return string_starts_with(path, "/dev/shm/") || string_starts_with(path, "/memfd:") ||
           string_starts_with(path, "/SYSV") || string_starts_with(path, "/dev/zero");
}

/* Pages of files on a disk can be dropped, so they need no room. */
static uint64_t anonymous_bytes(const struct memory_overview *out) {
    uint64_t shared = 0;
    VECTOR_EACH (file, &out->files)
        shared += file->area == AREA_FILES && is_shared_memory(file->path) ? file->resident : 0;
    return out->resident + MIN_OF(shared, out->uses[USE_FILES].resident) - out->uses[USE_LIBRARIES].resident -
           out->uses[USE_FILES].resident - out->uses[USE_SHARED_CLASSES].resident;
}

static void add_cgroup(struct memory_overview *out, const struct process_limits *limits) {
    struct limit_row *row = &out->limits[LIMIT_OF_CGROUP];
    bool is_known = limit_is_set(limits->memory_limit) && limit_is_set(limits->memory_used);
    *row = row_of((struct area_use){.is_known = is_known, .limit = limits->memory_limit}, limits->memory_used);
    uint64_t others = LESS_BY(row->held, out->resident);
    if (others > row->held / 2)
        row->holder = arena_printf(&out->arena,
                                   "%s of it not resident in this process: other processes, files in memory, or the "
                                   "kernel's own",
                                   phrase_size(&out->arena, others));
    else if (is_known)
        row->holder = arena_printf(&out->arena, "filled most by %s",
                                   overview_use_phrase(out, overview_largest_use(out, USE_KINDS)));
}

/* Only limits that were chosen count. That of direct memory is by default the heap's, which few programs come near. */
static void check_fit(struct memory_overview *out, const struct memory_account *account) {
    struct arena *arena = &out->arena;
    const struct memory_use *use = &account->use;
    uint64_t room = account->limits.memory_limit, outside = anonymous_bytes(out) - overview_heap_resident(out);
    if (!limit_is_set(room) || !limit_is_set(use->heap.limit))
        return;
    uint64_t direct =
        use->has_own_direct_limit && use->direct.is_known ? LESS_BY(use->direct.limit, use->direct.used) : 0;
    if (use->heap.limit + outside + direct <= room)
        return;
    const char *more = use->heap.limit + outside > room
                           ? ""
                           : arena_printf(arena, ", direct memory may grow by %s", phrase_size(arena, direct));
    out->misfit =
        arena_printf(arena,
                     "The settings cannot fit the container's %s: the heap may grow to %s%s, and %s is in "
                     "use outside the heap. The kernel will kill the JVM before it reaches its own limits.",
                     phrase_size(arena, room), phrase_size(arena, use->heap.limit), more, phrase_size(arena, outside));
}

void overview_add_limits(struct overview_builder *builder) {
    const struct memory_use no_use = MEMORY_USE_UNKNOWN;
    struct memory_overview *out = builder->out;
    const struct memory_use *use = builder->account ? &builder->account->use : &no_use;
    add_heap(builder, use->heap);
    add_metaspace(out, use);
    add_direct_memory(builder, use->direct);
    add_netty(builder);
    out->limits[LIMIT_OF_CODE_CACHE] = row_of(use->code_cache, use->code_cache.used);
    out->limits[LIMIT_OF_CGROUP] = row_of(AREA_USE_UNKNOWN, 0);
    if (builder->account) {
        add_cgroup(out, &builder->account->limits);
        check_fit(out, builder->account);
    }
    for (enum limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
        struct limit_row *row = &out->limits[kind];
        uint64_t unusable = kind == LIMIT_OF_HEAP && builder->account ? builder->account->survivor_bytes : 0;
        row->is_reached = row->applies && row->held && limit_is_set(row->limit) &&
                          row->held >= LESS_BY(row->limit, unusable) / 100 * REACHED_PERCENT;
        if (row->is_reached)
            row->finding =
                arena_printf(&out->arena, "%s is at its limit, with %s of %s%s%s.", described_limits[kind].label,
                             phrase_size(&out->arena, row->held), phrase_size(&out->arena, row->limit),
                             row->holder ? ", " : "", row->holder ? row->holder : "");
    }
}
