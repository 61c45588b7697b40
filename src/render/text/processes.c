#include "base/arena.h"
#include "base/text.h"
#include "render/settings.h"

static const char *uptime_text(struct arena *arena, double uptime) {
    long seconds = (long)uptime, minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return arena_printf(arena, "%ldd %02ld:%02ld", hours / 24, hours % 24, minutes % 60);
    return arena_printf(arena, "%02ld:%02ld:%02ld", hours, minutes % 60, seconds % 60);
}

static const char *escaped(struct arena *arena, const char *text) {
    struct buffer safe = {0};
    text_add_escaped(&safe, text ? text : "?");
    const char *copy = arena_copy_text(arena, safe.data, safe.length);
    buffer_free(&safe);
    return copy;
}

void processes_print_text(struct output *output, const running_jvm_list *rows, bool shows_arguments) {
    enum {
        COLUMNS = 5
    };
    struct arena *arena = &(struct arena){0};
    VECTOR(struct { const char *cells[COLUMNS]; }) lines = {0};
    VECTOR_PUSH(&lines, {{"PID", "USER", "VERSION", "UPTIME", "MAIN"}});
    VECTOR_EACH (row, rows) {
        const char *main = escaped(arena, shows_arguments ? row->command : row->main);
        if (row->inner_pid != row->pid)
            main = arena_printf(arena, "%s (pid %d in its container)", main, row->inner_pid);
        VECTOR_PUSH(&lines, {{arena_printf(arena, "%d", row->pid), escaped(arena, row->user),
                              escaped(arena, row->version), uptime_text(arena, row->uptime), main}});
    }
    int widths[COLUMNS] = {0};
    VECTOR_EACH (line, &lines) {
        for (int column = 0; column < COLUMNS - 1; column++)
            widths[column] = MAX_OF(widths[column], (int)strlen(line->cells[column]) + 2);
    }
    VECTOR_EACH (line, &lines) {
        for (int column = 0; column < COLUMNS; column++)
            buffer_printf(&output->text, "%-*s", widths[column], line->cells[column]);
        buffer_add_char(&output->text, '\n');
    }
    VECTOR_FREE(&lines);
    arena_free(arena);
}
