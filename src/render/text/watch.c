#include "render/watch.h"

#include "base/text.h"

void watch_print_text(struct output *output, const struct watch_result *result, struct why_view view) {
    if (result->end != WATCH_STALLED) {
        buffer_printf(&output->text, "No stall was %s in %.0f s%s.\n", result->doubts ? "proved" : "found",
                      result->seconds, result->end == WATCH_JVM_EXITED ? ", and then the JVM exited" : "");
        if (result->doubts)
            buffer_printf(&output->text, "But work stood still at least %zu time%s, as the warnings say.\n",
                          result->doubts, result->doubts == 1 ? "" : "s");
        return;
    }
    char time[32] = "";
    struct tm parts;
    if (localtime_r(&result->diagnosis->jvm->time, &parts))
        strftime(time, sizeof time, "%F %T", &parts);
    if (result->was_there)
        buffer_printf(&output->text, "A stall was under way as the watch began, at %s.\n", time);
    else
        buffer_printf(&output->text, "A stall at %s, after %.0f s of watching.\n", time, result->seconds);
    if (result->core) {
        buffer_add_string(&output->text, "The JVM was captured in ");
        text_add_escaped(&output->text, result->core);
        buffer_add_string(&output->text, ".\n");
    }
    buffer_add_char(&output->text, '\n');
    why_print_text(output, result->diagnosis, view);
}
