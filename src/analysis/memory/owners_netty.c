/* Netty 4, under any package. */
#include "analysis/memory/owners.h"

/* 0 for a pool on the heap, whose memory is a byte[]. */
static uint64_t address_of(struct owner_search *search, uint64_t buffer) {
    return klass_is_a(objects_class_of(search->objects, buffer), "java.nio.DirectByteBuffer")
               ? objects_get(search->objects, buffer, "address")
               : 0;
}

static bool fits(struct owner_search *search, uint64_t object, const char *first, const char *second) {
    struct klass *klass = objects_class_of(search->objects, object);
    if (objects_find_field(search->objects, klass, first) && objects_find_field(search->objects, klass, second))
        return true;
    warn_partial(search->heap->jvm->warnings,
                 "this version of Netty's %s is not understood, so its memory is not told from other direct buffers",
                 klass ? klass->name : "buffers");
    return false;
}

static void add_whole_buffer(struct owner_search *search, enum owner_kind kind, uint64_t owner, uint64_t buffer) {
    owner_add(search, kind, owner);
    owner_add_block(search, address_of(search, buffer), objects_get(search->objects, buffer, "capacity"));
}

static void read_chunk(struct owner_search *search, uint64_t chunk) {
    uint64_t memory = objects_get(search->objects, chunk, "memory");
    if (!fits(search, chunk, "memory", "freeBytes") || !address_of(search, memory))
        return;
    add_whole_buffer(search, OWNER_NETTY_CHUNK, chunk, memory);
    search->netty_free_bytes += objects_get(search->objects, chunk, "freeBytes");
}

/* A buffer that has been released forgets its memory. */
static void read_pooled(struct owner_search *search, uint64_t buffer) {
    uint64_t start = address_of(search, objects_get(search->objects, buffer, "memory"));
    if (!fits(search, buffer, "memory", "maxLength") || !start)
        return;
    owner_add(search, OWNER_NETTY_BUFFER, buffer);
    owner_add_block(search, start + objects_get(search->objects, buffer, "offset"),
                    objects_get(search->objects, buffer, "maxLength"));
}

/* One that only wraps a buffer of the program's does not free it. */
static void read_unpooled(struct owner_search *search, uint64_t buffer) {
    uint64_t memory = objects_get(search->objects, buffer, "buffer");
    if (fits(search, buffer, "buffer", "doNotFree") && address_of(search, memory) &&
        !objects_get(search->objects, buffer, "doNotFree"))
        add_whole_buffer(search, OWNER_NETTY_BUFFER, buffer, memory);
}

owner_reader *netty_owner_reader(const struct klass *klass) {
    if (class_is_nettys(klass, ".buffer.PoolChunk"))
        return read_chunk;
    if (class_is_nettys(klass, ".buffer.PooledByteBuf"))
        return read_pooled;
    /* In older versions the second does not extend the first. */
    if (class_is_nettys(klass, ".buffer.UnpooledDirectByteBuf") ||
        class_is_nettys(klass, ".buffer.UnpooledUnsafeDirectByteBuf"))
        return read_unpooled;
    return NULL;
}

static uint64_t static_of(struct heap *heap, const struct shape *shape, const char *name) {
    const struct java_field *field = objects_find_field(heap->objects, shape->klass, name);
    return field && shape->mirror ? objects_read_field(heap->objects, shape->mirror, field) : 0;
}

/* Each copy of Netty has a count of its own. The fullest is taken. */
bool netty_read_limit(struct heap *heap, uint64_t *used, uint64_t *limit) {
    *used = *limit = 0;
    VECTOR_EACH (shape, &heap->shapes) {
        if (!class_is_nettys((*shape)->klass, ".util.internal.PlatformDependent"))
            continue;
        uint64_t counted = objects_get(heap->objects, static_of(heap, *shape, "DIRECT_MEMORY_COUNTER"), "value");
        if (counted > *used) {
            *used = counted;
            *limit = static_of(heap, *shape, "DIRECT_MEMORY_LIMIT");
        }
    }
    return *limit;
}
