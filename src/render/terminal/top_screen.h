/* `top` in a terminal: what it shows, and its keys. There is one at a time, on standard input and output. */
#pragma once

#include "render/profile.h"

struct top_screen;

/* NULL if the terminal is of no kind that can be drawn on. */
struct top_screen *top_screen_open(void);
/* Gives the terminal back as it was. */
void top_screen_close(struct top_screen *screen);
/* The view is sorted in place, and must stay valid until the next one is shown. */
void top_screen_show(struct top_screen *screen, struct top_view *view);
/* After the terminal has changed its size, or was another program's for a while. */
void top_screen_redraw(struct top_screen *screen);
/* Acts on the keys that have been typed, without waiting. False once the user has asked to end. */
bool top_screen_take_keys(struct top_screen *screen);
/* Then the caller shows no new view. */
bool top_screen_is_paused(const struct top_screen *screen);
