#include "analysis/heap/histogram.h"

#include "base/intern.h"
#include "base/parallel.h"

struct tally {
    uint64_t instances, bytes;
};

static void count_objects(void *context, size_t worker, UNUSED struct heap_cursor *cursor,
                          const struct heap_object *objects, size_t count) {
    struct tally *tallies = ((struct tally **)context)[worker];
    for (size_t i = 0; i < count; i++) {
        tallies[objects[i].shape->index].instances++;
        tallies[objects[i].shape->index].bytes += objects[i].size;
    }
}

/* As jmap has it: among equal sizes, arrays and then the rest by name. */
static int compare_rows(const void *a, const void *b) {
    const struct histogram_row *first = a, *second = b;
    if (first->bytes != second->bytes)
        return COMPARE(second->bytes, first->bytes);
    int arrays = (second->name[0] == '[') - (first->name[0] == '[');
    return arrays ? arrays : strcmp(first->name, second->name);
}

static const char *keep(struct histogram *histogram, const char *text) {
    return text ? arena_copy_text(&histogram->arena, text, strlen(text)) : NULL;
}

static void add_row(struct histogram *histogram, struct histogram_row row) {
    VECTOR_PUSH(&histogram->rows, {keep(histogram, row.name), keep(histogram, row.module),
                                   keep(histogram, row.module_version), row.instances, row.bytes});
    histogram->instances += row.instances;
    histogram->bytes += row.bytes;
}

bool histogram_build(struct heap *heap, struct histogram *out) {
    struct tally *tallies[MOST_WORKERS] = {0};
    *out = (struct histogram){0};
    for (size_t worker = 0; worker < heap->workers; worker++)
        tallies[worker] = memory_allocate(heap->shapes.count, sizeof(struct tally));
    bool is_done = heap_visit(heap, "Counting objects", count_objects, tallies);
    for (size_t index = 0; index < heap->shapes.count && is_done; index++) {
        struct klass *klass = heap->shapes.items[index]->klass;
        struct histogram_row row = {.name = klass->name};
        for (size_t worker = 0; worker < heap->workers; worker++) {
            row.instances += (int64_t)tallies[worker][index].instances;
            row.bytes += (int64_t)tallies[worker][index].bytes;
        }
        if (!row.instances)
            continue;
        heap_read_module(heap, klass);
        row.module = klass->module;
        row.module_version = klass->module_version;
        add_row(out, row);
    }
    for (size_t worker = 0; worker < heap->workers; worker++)
        free(tallies[worker]);
    VECTOR_SORT(&out->rows, compare_rows);
    out->coverage = heap->coverage;
    out->bytes_not_understood = heap->bytes_not_understood;
    return is_done;
}

static void accumulate(struct interner *names, struct arena *arena, const struct histogram *histogram, int sign) {
    struct buffer name = {0};
    VECTOR_EACH (row, &histogram->rows) {
        name.length = 0;
        buffer_append(&name, row->name, strcspn(row->name, "/"));
        if (row->name[0] == '[' && strchr(row->name, '/'))
            buffer_add_char(&name, ';');
        struct interned *entry = intern(names, arena, name.data, name.length);
        if (!entry->value)
            entry->value = arena_copy(
                arena, &(struct histogram_row){entry->bytes, row->module, row->module_version, 0, 0}, sizeof *row);
        ((struct histogram_row *)entry->value)->instances += sign * row->instances;
        ((struct histogram_row *)entry->value)->bytes += sign * row->bytes;
    }
    buffer_free(&name);
}

void histogram_subtract(const struct histogram *later, const struct histogram *earlier, struct histogram *out) {
    struct interner names = {0};
    struct arena arena = {0};
    *out = (struct histogram){.coverage = later->coverage, .bytes_not_understood = later->bytes_not_understood};
    accumulate(&names, &arena, later, 1);
    accumulate(&names, &arena, earlier, -1);
    MAP_EACH (bucket, &names.by_hash) {
        for (const struct interned *entry = bucket->value; entry; entry = entry->same_hash) {
            const struct histogram_row *row = entry->value;
            if (row->instances || row->bytes)
                add_row(out, *row);
        }
    }
    VECTOR_SORT(&out->rows, compare_rows);
    interner_free(&names);
    arena_free(&arena);
}

void histogram_free(struct histogram *histogram) {
    VECTOR_FREE(&histogram->rows);
    arena_free(&histogram->arena);
}
