/* Finding an object's record by its address. */
#include "base/parallel.h"
#include "formats/hprof/reader/dump.h"

enum {
    GRANULES_OF_ANY_HEAP = 1 << 15,
    FILE_BYTES_FOR_A_GRANULE = 4096
};

struct indexer {
    struct heap_dump *dump;
    size_t most_granules; /* Scattered ids must not take all memory. */
    _Atomic uint64_t bytes_not_understood;
};

/* Neighbours share a word of the bitmap, which is then written once. */
static void add_word(struct indexer *indexer, uint64_t word, uint64_t bits) {
    struct marks *starts = &indexer->dump->starts;
    uint64_t offset = word * 64 * 8;
    struct granule *granule = bits ? marks_granule_at(starts, offset) : NULL;
    if (bits && !granule && __atomic_load_n(&starts->used.count, __ATOMIC_RELAXED) < indexer->most_granules)
        granule = marks_add_granule(starts, offset >> GRANULE_SHIFT);
    if (granule)
        __atomic_fetch_or(&granule->bits[word % GRANULE_WORDS], bits, __ATOMIC_RELAXED);
}

static void mark_chunk(void *context, UNUSED size_t worker, size_t number) {
    struct indexer *indexer = context;
    const struct heap_dump *dump = indexer->dump;
    struct record record;
    uint64_t word = 0, bits = 0;
    CHUNK_EACH(at, &record, &dump->chunks.items[number], dump) {
        uint64_t address = record.id << dump->id_shift, place = (address - dump->starts.low) / 8;
        __builtin_prefetch(at + 1024);
        if (!record_is_object(&record) || !address || !marks_cover(&dump->starts, address))
            continue;
        if (place / 64 != word) {
            add_word(indexer, word, bits);
            word = place / 64;
            bits = 0;
        }
        bits |= UINT64_C(1) << place % 64;
    }
    add_word(indexer, word, bits);
    progress_advance(1);
}

static void enter_chunk(void *context, UNUSED size_t worker, size_t number) {
    struct indexer *indexer = context;
    const struct heap_dump *dump = indexer->dump;
    struct record record;
    CHUNK_EACH(at, &record, &dump->chunks.items[number], dump) {
        uint64_t address = record.id << dump->id_shift;
        __builtin_prefetch(at + 1024);
        if (!record_is_object(&record))
            continue;
        const struct dumped_class *class = dump_class_of(dump, &record);
        if (LIKELY(class && marks_have(&dump->starts, address)))
            __atomic_store_n(&dump->entries[marks_number_of(&dump->starts, address)],
                             (uint64_t) class->shape.index << OFFSET_BITS | (at - dump->bytes), __ATOMIC_RELAXED);
        else
            indexer->bytes_not_understood += next_record - at;
    }
    progress_advance(1);
}

void dump_build_index(struct heap_dump *dump) {
    if (dump->entries)
        return;
    struct indexer indexer = {
        .dump = dump, .most_granules = GRANULES_OF_ANY_HEAP + (dump->end - dump->bytes) / FILE_BYTES_FOR_A_GRANULE};
    marks_open(&dump->starts, &(struct heap){.low = dump->low, .high = dump->high});
    dump->entries = memory_allocate(dump->object_count, sizeof *dump->entries);
    progress_begin("Indexing the heap dump", 2 * dump->chunks.count);
    parallel_for(parallel_workers(), dump->chunks.count, mark_chunk, &indexer);
    marks_number(&dump->starts);
    parallel_for(parallel_workers(), dump->chunks.count, enter_chunk, &indexer);
    progress_end();
    dump->bytes_not_understood = indexer.bytes_not_understood;
}

/* Most collectors dump their objects in the order of their addresses, so few chunks come into question. */
static struct dumped_class *search(struct heap_dump *dump, uint64_t id, struct record *out) {
    VECTOR_EACH (chunk, &dump->chunks) {
        if (id < chunk->lowest || id > chunk->highest)
            continue;
        dump->searched_bytes += MIN_OF(chunk->end - chunk->start, 1 << 20);
        CHUNK_EACH(at, out, chunk, dump) {
            if (out->id == id && record_is_object(out))
                return dump_class_of(dump, out);
        }
    }
    dump->searched_bytes += dump->chunks.count * sizeof(struct chunk);
    return NULL;
}

struct dumped_class *dump_find(struct heap_dump *dump, uint64_t address, struct record *out) {
    if (!address || address % 8)
        return NULL;
    if (!dump->entries && dump->searched_bytes < (uint64_t)(dump->end - dump->bytes))
        return search(dump, address >> dump->id_shift, out);
    dump_build_index(dump);
    uint64_t entry = dump_entry(dump, address);
    if (!entry)
        return NULL;
    record_read(entry_record(dump, entry), dump->end - entry_record(dump, entry), dump->id_size, out);
    return entry_class(dump, entry);
}
