#include "model/marks.h"

#include <pthread.h>

static const uint64_t LARGEST_HEAP = UINT64_C(1) << 45;

void marks_open(struct marks *marks, const struct heap *heap) {
    *marks = (struct marks){.low = ALIGN_DOWN(heap->low, 8), /* It is no multiple of 8 only in a damaged core. */
                            .size = heap->high > heap->low ? MIN_OF(heap->high - heap->low, LARGEST_HEAP) : 0};
    marks->granules = memory_allocate((marks->size >> GRANULE_SHIFT) + 1, sizeof *marks->granules);
}

void marks_close(struct marks *marks) {
    VECTOR_EACH (number, &marks->used)
        free(marks->granules[*number]);
    free(marks->granules);
    VECTOR_FREE(&marks->used);
    *marks = (struct marks){0};
}

struct granule *marks_add_granule(struct marks *marks, uint64_t number) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (!marks->granules[number]) {
        VECTOR_PUSH(&marks->used, number);
        __atomic_store_n(&marks->granules[number], memory_allocate(1, sizeof(struct granule)), __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&mutex);
    return marks->granules[number];
}

void marks_number(struct marks *marks) {
    uint32_t count = 0;
    words_make_set(&marks->used);
    VECTOR_EACH (number, &marks->used) {
        struct granule *granule = marks->granules[*number];
        for (size_t word = 0; word < GRANULE_WORDS; word++) {
            granule->marked_before[word] = count;
            count += __builtin_popcountll(granule->bits[word]);
        }
    }
}
