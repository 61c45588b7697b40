/* What `why` and `report` share: making a diagnosis, and printing it. */
#pragma once

#include "analysis/why/diagnosis.h"
#include "evidence/heap.h"
#include "render/text/frames.h"

#define WAIT_OPTION                                                                                                    \
    { "wait", "MS", "time before a second snapshot of what could pass by itself; 500 by default, 0 for none", 0 }

struct why_view {
    size_t limit; /* Of findings. */
    bool shows_all_frames;
};

/* A target with its diagnosis, and its heap if that has been read. It must not be moved. */
struct diagnosed {
    struct vm *vm;
    struct diagnosis diagnosis;
    struct heap_target heap; /* Of a process, that of a copy with a vm of its own. */
    struct census census;
    struct retained retained;
    bool has_retained;
};

/* Takes --wait. Close it on failure too. */
struct error *diagnosed_open(struct invocation *invocation, struct diagnosed *out);
/* Completes the heap's check, unless there is --no-heap. A failure makes the result partial. */
void diagnosed_read_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct retained_limits limits);
void diagnosed_close(struct diagnosed *diagnosed);

void why_print_text(struct output *output, struct diagnosis *diagnosis, struct why_view view);
/* Members of an object that is open. */
void why_print_json(struct output *output, struct diagnosis *diagnosis, struct why_view view);

/* The frames of a witness, as far as they are shown. */
typedef VECTOR(struct shown_frame {
    uint32_t index;
    bool is_telling;
}) shown_frame_list;

void why_choose_frames(const struct finding *finding, const struct witness *witness, struct why_view view,
                       shown_frame_list *out);
/* Appends the lines that stand under a frame in a thread dump. */
void why_add_lock_lines(struct buffer *text, const struct witness *witness, size_t frame);
