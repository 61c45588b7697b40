/* The steps of making an overview, in their order. Private to this folder. */
#pragma once

#include "analysis/memory/owners.h"
#include "model/marks.h"

enum {
    KEPT_HOLDERS = 100 /* More than are shown, so that a comparison finds a holder that was small. */
};

struct overview_builder {
    struct heap *heap;
    const struct ownership *ownership;
    struct memory_account *account; /* May be NULL. */
    struct memory_overview *out;

    struct owner_search search;
    struct marks softly_held; /* And not strongly. */
    uint64_t soft_bytes;
    range_list humongous_waste;
};

/* Finds the owners, what is only softly held, and the humongous objects. */
void overview_survey_objects(struct overview_builder *builder);
void overview_add_loaders(struct overview_builder *builder);
void overview_add_uses(struct overview_builder *builder);
void overview_add_clues(struct overview_builder *builder);
void overview_add_limits(struct overview_builder *builder);
void overview_add_answer(struct memory_overview *overview);

/* A target's text, safe for a terminal. */
const char *overview_escaped(struct memory_overview *overview, const char *text);
/* Such as "3,000 Deflaters held by Shop.STREAMS". There is a holder. */
const char *held_phrase(struct arena *arena, const char *noun, const struct holders *holders);

/* The use with the most resident memory but `except`. All of the heap counts as USE_HEAP_LIVE. */
enum use_kind overview_largest_use(const struct memory_overview *overview, enum use_kind except);
uint64_t overview_heap_resident(const struct memory_overview *overview);
/* To follow "40 MiB is": what a use is, and who holds it. */
const char *overview_use_phrase(struct memory_overview *overview, enum use_kind use);
