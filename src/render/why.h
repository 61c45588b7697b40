/* A diagnosis as text and as JSON. */
#pragma once

#include "analysis/why/diagnosis.h"
#include "base/output/output.h"
#include "render/text/frames.h"

struct why_view {
    size_t limit; /* Of findings. */
    bool shows_all_frames;
};

void why_print_text(struct output *output, struct diagnosis *diagnosis, struct why_view view);
void why_print_json(struct output *output, struct diagnosis *diagnosis, struct why_view view);
/* The same as members of an object that is open. */
void why_add_json_members(struct output *output, struct diagnosis *diagnosis, struct why_view view);

/* The frames of a witness, as far as they are shown. */
typedef VECTOR(struct shown_frame {
    uint32_t index;
    bool is_telling, is_application;
}) shown_frame_list;

void why_choose_frames(const struct finding *finding, const struct witness *witness, struct why_view view,
                       shown_frame_list *out);
/* Appends the lines that stand under a frame in a thread dump. */
void why_add_lock_lines(struct buffer *text, const struct witness *witness, size_t frame);
