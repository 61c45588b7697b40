/*
 * The JDK frees native memory through cleaners and finalizers, which stay reachable until they have run. So they lead
 * to the owners that are garbage too, and never to a slice.
 */
#include "analysis/memory/owners.h"
#include "base/cstring.h"
#include "base/loop_guard.h"

/* zlib with the settings that Java always uses. Its states have had these sizes, within a few words, since 1.2. */
enum {
    STREAM_BYTES = 112,
    STREAM_INPUT_BYTES = 16,
    STREAM_STATE = 56,
    WINDOW_BITS = 15,
    WINDOW_BYTES = 1 << WINDOW_BITS,
    DEFLATE_STATE_BYTES = 5920,
    DEFLATE_PENDING = 16,
    DEFLATE_TABLE_BYTES = 2 * WINDOW_BYTES, /* There are four. */
    INFLATE_STATE_BYTES = 7152,
    SEARCHED_STATE_BYTES = 160
};

static uint64_t native_word(const struct owner_search *search, uint64_t address) {
    return search->account ? search->account->word_at(search->account->source, address) : 0;
}

/* Fields before the window's differ between versions. Its size, bits and mask come right before its pointer. */
static bool add_deflate_blocks(struct owner_search *search, uint64_t stream, uint64_t state) {
    for (uint64_t slot = state; state && slot < state + SEARCHED_STATE_BYTES; slot += 4) {
        if (native_word(search, slot) != ((uint64_t)WINDOW_BITS << 32 | WINDOW_BYTES))
            continue;
        uint64_t window = ALIGN_UP(slot + 12, 8);
        if (native_word(search, window + 8) != DEFLATE_TABLE_BYTES)
            return false;
        owner_add_block(search, state, DEFLATE_STATE_BYTES);
        const uint64_t tables[] = {state + DEFLATE_PENDING, window, window + 16, window + 24};
        /* The window and its chains fill with the input, and the last table is cleared at the start. */
        uint64_t input = MIN_OF(native_word(search, stream + STREAM_INPUT_BYTES), DEFLATE_TABLE_BYTES);
        const uint64_t written[] = {0, input, 2 * input, DEFLATE_TABLE_BYTES};
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            owner_add_written_block(search, native_word(search, tables[i]), DEFLATE_TABLE_BYTES, written[i]);
        return true;
    }
    return false;
}

/* The window is made at its first use. Its bits and size come two numbers before its pointer. */
static void add_inflate_blocks(struct owner_search *search, uint64_t state) {
    owner_add_block(search, state, INFLATE_STATE_BYTES);
    for (uint64_t slot = state; state && slot < state + SEARCHED_STATE_BYTES; slot += 8) {
        uint64_t word = native_word(search, slot), window = native_word(search, slot + 16);
        if ((word == WINDOW_BITS || word == ((uint64_t)WINDOW_BYTES << 32 | WINDOW_BITS)) && window) {
            owner_add_block(search, window, WINDOW_BYTES);
            return;
        }
    }
}

static void add_stream(struct owner_search *search, enum owner_kind kind, uint64_t owner, uint64_t reference) {
    uint64_t stream = objects_get(search->objects, reference, "address");
    if (!stream || map_get(&search->seen, stream))
        return;
    map_put(&search->seen, stream, search);
    owner_add(search, kind, owner);
    owner_add_block(search, stream, STREAM_BYTES);
    uint64_t state = native_word(search, stream + STREAM_STATE);
    if (kind == OWNER_INFLATER)
        add_inflate_blocks(search, state);
    else if (!add_deflate_blocks(search, stream, state))
        owner_add_block(search, 0, DEFLATE_STATE_BYTES + 4 * DEFLATE_TABLE_BYTES);
}

static void read_zip(struct owner_search *search, uint64_t object) {
    const struct klass *klass = objects_class_of(search->objects, object);
    if (klass_is_a(klass, "java.util.zip.Deflater"))
        add_stream(search, OWNER_DEFLATER, object, objects_get(search->objects, object, "zsRef"));
    else if (klass_is_a(klass, "java.util.zip.Inflater"))
        add_stream(search, OWNER_INFLATER, object, objects_get(search->objects, object, "zsRef"));
}

static void read_finalizer(struct owner_search *search, uint64_t finalizer) {
    read_zip(search, owner_referent(search, finalizer));
}

/* What frees a segment is an anonymous class, whose captured variables were renamed by 25. */
static void add_allocation(struct owner_search *search, uint64_t cleanup) {
    struct objects *objects = search->objects;
    uint64_t start = objects_get(objects, cleanup, "val$buf") | objects_get(objects, cleanup, "val$allocationBase");
    uint64_t size =
        objects_get(objects, cleanup, "val$alignedSize") | objects_get(objects, cleanup, "val$allocationSize");
    if (!start)
        return;
    owner_add_block(search, start, size);
    if (objects_get(objects, cleanup, "val$shouldReserve") ||
        !objects_find_field(objects, objects_class_of(objects, cleanup), "val$shouldReserve"))
        VECTOR_LAST(&search->owners)->direct_bytes += size;
}

static void add_arena(struct owner_search *search, uint64_t session, uint64_t resources) {
    uint64_t cleanup = objects_get(search->objects, resources, "fst");
    if (!resources || map_get(&search->seen, resources))
        return;
    map_put(&search->seen, resources, search);
    owner_add(search, OWNER_ARENA, session);
    add_allocation(search, objects_get(search->objects, resources, "cache"));
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, cleanup);
         cleanup = objects_get(search->objects, cleanup, "next"))
        add_allocation(search, cleanup);
}

static bool is_closed(struct owner_search *search, uint64_t session) {
    return (int64_t)objects_get(search->objects, session, "state") < 0;
}

static void read_session(struct owner_search *search, uint64_t session) {
    if (!is_closed(search, session))
        add_arena(search, session, objects_get(search->objects, session, "resourceList"));
}

/* The global arena keeps no list, and neither does a segment that a native call has returned. */
static void read_segment(struct owner_search *search, uint64_t segment) {
    uint64_t start = objects_get(search->objects, segment, "min"),
             size = objects_get(search->objects, segment, "length");
    if (!start || !size || is_closed(search, objects_get(search->objects, segment, "scope")))
        return;
    owner_add(search, OWNER_SEGMENT, segment);
    owner_add_block(search, start, size);
}

/* One that has run has left its list: it has no node there, or is linked to itself. */
static bool has_run(struct owner_search *search, uint64_t cleaner) {
    struct objects *objects = search->objects;
    if (objects_find_field(objects, objects_class_of(objects, cleaner), "node"))
        return !objects_get(objects, cleaner, "node");
    return objects_get(objects, cleaner, "prev") == cleaner;
}

static void read_cleaner(struct owner_search *search, uint64_t cleaner) {
    struct objects *objects = search->objects;
    uint64_t action = objects_get(objects, cleaner, "thunk") | objects_get(objects, cleaner, "action");
    const struct klass *klass = objects_class_of(objects, action);
    if (!klass || has_run(search, cleaner))
        return;
    uint64_t owner = owner_referent(search, cleaner);
    bool is_direct = string_equals(klass->name, "java.nio.DirectByteBuffer$Deallocator");
    if (is_direct || klass_is_a(klass, "sun.nio.ch.FileChannelImpl$Unmapper")) {
        uint64_t start = objects_get(objects, action, "address");
        owner_add(search, is_direct ? OWNER_DIRECT_BUFFER : OWNER_MAPPED_BUFFER, owner);
        VECTOR_LAST(&search->owners)->direct_bytes = start ? objects_get(objects, action, "capacity") : 0;
        if (start)
            owner_add_block(search, start, objects_get(objects, action, "size"));
    } else if (klass_is_a(klass, "java.util.zip.Deflater$DeflaterZStreamRef")) {
        add_stream(search, OWNER_DEFLATER, owner, action);
    } else if (klass_is_a(klass, "java.util.zip.Inflater$InflaterZStreamRef")) {
        add_stream(search, OWNER_INFLATER, owner, action);
    } else if (klass_is_a(klass, "jdk.internal.foreign.MemorySessionImpl$ResourceList")) {
        add_arena(search, owner, action);
    }
}

/* JNI, and libraries that manage memory themselves, wrap it in a buffer that has no cleaner and is no slice. */
static void read_buffer(struct owner_search *search, uint64_t buffer) {
    struct objects *objects = search->objects;
    uint64_t start = objects_get(objects, buffer, "address");
    /* Only the account tells such memory from a mapped file, like the JDK's own modules. */
    if (!search->account || !start || objects_get(objects, buffer, "cleaner") || objects_get(objects, buffer, "att"))
        return;
    owner_add(search, OWNER_WRAPPER, buffer);
    owner_add_block(search, start, objects_get(objects, buffer, "capacity"));
}

owner_reader *jdk_owner_reader(const struct klass *klass) {
    static const struct {
        const char *class_name;
        owner_reader *read;
    } rows[] = {
        {"sun.misc.Cleaner", read_cleaner},
        {"jdk.internal.ref.Cleaner", read_cleaner},
        {"jdk.internal.ref.CleanerImpl$PhantomCleanableRef", read_cleaner},
        {"java.nio.BufferCleaner$PhantomCleaner", read_cleaner},
        {"java.lang.ref.Finalizer", read_finalizer},
        {"java.util.zip.Deflater", read_zip},
        {"java.util.zip.Inflater", read_zip},
        {"java.nio.DirectByteBuffer", read_buffer},
        {"jdk.internal.foreign.MemorySessionImpl", read_session},
        {"jdk.internal.foreign.NativeMemorySegmentImpl", read_segment},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (klass_is_a(klass, rows[i].class_name))
            return rows[i].read;
    }
    return NULL;
}
