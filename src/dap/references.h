/* The numbers by which the client knows threads, frames, variables and sources. A zeroed struct has none. */
#pragma once

#include "base/map.h"
#include "base/words.h"
#include "debugger/sources/sources.h"
#include "debugger/threads.h"
#include "debugger/values.h"

enum handle_kind {
    HANDLE_FRAME,
    HANDLE_LOCALS,
    HANDLE_STATICS,
    HANDLE_VALUE,
    HANDLE_LIST,
};

struct listed_member {
    const struct debugger_variable *variable;
    const char *label; /* Its name before that was made unique. */
    size_t position;
    bool is_element;
    unsigned change_count; /* The debugger's, when it was listed. */
};

/* What a frameId or a variablesReference stands for. It lasts for one stop. */
struct handle {
    enum handle_kind kind;
    struct debugger_frame frame;
    const struct debugger_variable *value;
    struct debugger_variables list; /* Of HANDLE_LIST. Each one's name is an expression for it. */
    const char *expression;         /* That gives the value, or NULL. */
    bool is_of_hover;               /* An editor opens that by itself. */
    bool is_range;
    size_t first_element, element_count;  /* The range of the value's elements that it stands for. */
    unsigned change_count;                /* The debugger's, when the value was read. */
    VECTOR(struct listed_member) members; /* Those that the client was given. */
};

struct archived_source {
    struct source *source;
    const char *name;
};

struct references {
    struct arena stop_arena; /* Lasts as long as the handles. */
    VECTOR(struct handle *) handles;
    int handles_before; /* Numbers are not used again, so that a late request gets no other value. */
    const struct debugger_groups *thread_sample; /* Of this stop, or NULL. */
    word_list threads;
    struct map thread_numbers;
    VECTOR(struct archived_source) sources;
};

int references_add_handle(struct references *references, struct handle handle);
struct error *references_find_frame(struct references *references, int number, struct debugger_frame *frame);
struct error *references_find_container(struct references *references, int number, struct handle **handle);
void references_shift_frames(struct references *references, struct debugger_shift shift);
void references_end_stop(struct references *references);

int references_thread_number(struct references *references, uint64_t thread);
struct error *references_find_thread(const struct references *references, int number, uint64_t *thread);

int references_source_number(struct references *references, struct source *source, const char *name);
/* NULL if there is none. */
const struct archived_source *references_find_source(const struct references *references, int number);

void references_free(struct references *references);
