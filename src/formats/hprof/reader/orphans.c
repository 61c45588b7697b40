/*
 * What a cut has parted from its holder. Such objects may be most of the heap, so they get roots of their own: first
 * those that no other of them refers to, and then one in each circle that is left.
 */
#include "formats/hprof/reader/dump.h"

enum pass {
    NOTE_REFERENCES,
    ADOPT_TOPS,
    ADOPT_CIRCLES
};

struct adoption {
    struct heap_cursor cursor;
    struct roots *roots;
    struct marks reached, referenced;
    word_list pending;
};

/* Marks the object's targets that are new, and adds them to `found` unless that is NULL. */
static void mark_targets(struct adoption *adoption, uint64_t address, struct marks *marks, word_list *found) {
    struct heap_object object;
    struct edge edge;
    if (!heap_object_at(&adoption->cursor, address, &object))
        return;
    for (uint32_t position = 0; heap_next_edge(&adoption->cursor, &object, REACH_WEAK, &position, &edge);) {
        if (marks_have(marks, edge.target) || !heap_is_object(&adoption->cursor, edge.target))
            continue;
        marks_add(marks, edge.target);
        if (found)
            VECTOR_PUSH(found, edge.target);
    }
}

static void adopt(struct adoption *adoption, uint64_t address) {
    VECTOR_PUSH(&adoption->roots->all, {.object = address, .kind = ROOT_LOST});
    marks_add(&adoption->reached, address);
    VECTOR_PUSH(&adoption->pending, address);
    while (adoption->pending.count)
        mark_targets(adoption, adoption->pending.items[--adoption->pending.count], &adoption->reached,
                     &adoption->pending);
}

static void pass_chunk(const struct heap_dump *dump, const struct chunk *chunk, enum pass pass,
                       struct adoption *adoption) {
    struct record record;
    CHUNK_EACH(at, &record, chunk, dump) {
        uint64_t address = record.id << dump->id_shift;
        if (!record_is_object(&record) || marks_have(&adoption->reached, address) || !dump_entry(dump, address))
            continue;
        if (pass == NOTE_REFERENCES)
            mark_targets(adoption, address, &adoption->referenced, NULL);
        else if (pass == ADOPT_CIRCLES || !marks_have(&adoption->referenced, address))
            adopt(adoption, address);
    }
}

void dump_adopt_orphans(const struct heap_dump *dump, struct heap *heap, struct roots *roots) {
    struct adoption adoption = {.cursor.heap = heap, .roots = roots};
    uint64_t broken = heap->broken_references;
    marks_open(&adoption.reached, heap);
    marks_open(&adoption.referenced, heap);
    heap_trace(heap, roots, REACH_WEAK, &adoption.reached);
    heap->broken_references = broken; /* The analysis will count them again. */
    for (enum pass pass = NOTE_REFERENCES; pass <= ADOPT_CIRCLES; pass++) {
        VECTOR_EACH (chunk, &dump->chunks)
            pass_chunk(dump, chunk, pass, &adoption);
    }
    marks_close(&adoption.reached);
    marks_close(&adoption.referenced);
    VECTOR_FREE(&adoption.pending);
    heap_cursor_free(&adoption.cursor);
}
