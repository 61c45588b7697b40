/* Reads a heap dump, and runs the analyses of the heap and of `why` over it. The input is the file. */
#include "analysis/heap/histogram.h"
#include "analysis/why/diagnosis.h"
#include "formats/hprof/reader/heap_dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void analyse_heap(struct heap_dump *dump) {
    struct heap *heap = heap_dump_open_heap(dump, HEAP_OF_LIVE_OBJECTS, false);
    struct histogram histogram;
    histogram_build(heap, &histogram);
    histogram_free(&histogram);
    struct retained retained;
    error_free(retained_build(heap, heap_roots(heap), (struct retained_limits){.entries = 5, .depth = 3}, &retained));
    retained_free(&retained);
    struct ownership *ownership;
    struct error *error = ownership_find(heap, REACH_STRONG, &ownership);
    if (!error) {
        struct heap_findings findings;
        heap_findings_build(ownership, (struct findings_request){.finds_waste = true, .shows_values = true}, &findings);
        heap_findings_free(&findings);
    }
    ownership_free(ownership);
    error_free(error_first(error, heap_conclude(heap)));
    heap_close(heap);
}

static void analyse(struct heap_dump *dump, const struct jvm_facts *facts) {
    struct class_list classes;
    heap_dump_list_classes(dump, NULL, &classes);
    class_list_free(&classes);
    struct diagnosis *diagnosis = diagnosis_new(facts);
    heap_dump_observe(dump, &diagnosis->seen, diagnosis_inspect, diagnosis);
    diagnosis_free(diagnosis);
    analyse_heap(dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct warnings warnings = {0};
    struct jvm_facts facts = {.name = "input", .file = "input", .file_kind = "heap dump", .warnings = &warnings};
    struct heap_dump *dump = NULL;
    if (heap_dump_recognizes(data, size))
        error_free(heap_dump_open(data, size, HEAP_DUMP_MOST_OBJECTS, &facts, &dump));
    if (dump)
        analyse(dump, &facts);
    heap_dump_close(dump);
    warnings_free(&warnings);
    return 0;
}
