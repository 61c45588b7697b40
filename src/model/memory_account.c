#include "model/memory_account.h"

void memory_account_free(struct memory_account *account) {
    for (size_t area = 0; area < AREA_COUNT; area++)
        VECTOR_FREE(&account->resident[area]);
    VECTOR_FREE(&account->loaders);
    VECTOR_FREE(&account->files);
    VECTOR_FREE(&account->stacks);
    VECTOR_FREE(&account->block_runs);
    VECTOR_FREE(&account->block_memory);
    arena_free(&account->arena);
}
