/* The commands about frames and their source. */
#include "base/cstring.h"
#include "repl/commands.h"

enum {
    FRAMES_SHOWN = 50,
    LINES_SHOWN = 10,
};

struct error *repl_check_thread(const struct repl *repl) {
    if (repl->frame.thread)
        return NULL;
    return error_new(ERROR_FAILED,
                     "the program is running; stop it with `suspend`, or wait for a stop with `continue`");
}

struct error *repl_place(struct repl *repl, struct debugger_place *place) {
    TRY(repl_check_thread(repl));
    struct debugger_frames frames;
    TRY(debugger_frames(repl->debugger, repl->frame.thread, repl->frame.depth, 1, &repl->arena, &frames));
    *place = frames.count ? frames.items[0] : (struct debugger_place){0};
    return NULL;
}

void repl_guess_sources(struct repl *repl) {
    if (!repl->has_guessed_sources) {
        debugger_guess_sources(repl->debugger, repl->options->sources);
        /* The working folder is only a guess, and may be gone. */
        error_free(sources_add_path(repl->options->sources, "."));
    }
    repl->has_guessed_sources = true;
}

static struct source *find_source(struct repl *repl, const struct debugger_place *place) {
    repl_guess_sources(repl);
    return debugger_find_source(repl->debugger, place);
}

const char *repl_source_line(struct repl *repl, const struct debugger_place *place) {
    struct source *source = place->source_name && place->line ? find_source(repl, place) : NULL;
    if (!source)
        return NULL;
    /* The stop is shown without its line, and `list` says why. */
    error_free(source_read(repl->options->sources, source));
    return (size_t)place->line <= source->line_count ? source->lines[place->line - 1] : NULL;
}

void repl_follow_frame(struct repl *repl) {
    struct debugger_shift shift = debugger_take_shift(repl->debugger);
    if (shift.thread == repl->frame.thread)
        repl->frame.depth += shift.frames;
}

struct error *repl_show_frame(struct repl *repl) {
    struct debugger_place place;
    struct debugger_thread thread;
    TRY(repl_place(repl, &place));
    TRY(debugger_describe_thread(repl->debugger, repl->frame.thread, &repl->arena, &thread));
    repl->listed = NULL;
    repl_show(repl, (struct result){RESULT_FRAME, .thread = &thread, .place = &place, .current = repl->frame.depth,
                                    .source_line = repl_source_line(repl, &place)});
    return NULL;
}

struct error *command_where(struct repl *repl, const char *line) {
    size_t count = string_equals(line, "all") ? SIZE_MAX : MAX_OF(FRAMES_SHOWN, repl->frame.depth + 1);
    if (count != SIZE_MAX)
        TRY(read_optional_number(line, "the number of frames", 1, &count));
    TRY(repl_check_thread(repl));
    struct debugger_frames frames;
    struct debugger_thread thread;
    TRY(debugger_frames(repl->debugger, repl->frame.thread, 0, count, &repl->arena, &frames));
    TRY(debugger_describe_thread(repl->debugger, repl->frame.thread, &repl->arena, &thread));
    repl_show(repl,
              (struct result){RESULT_STACK, .thread = &thread, .frames = &frames, .total = frames.total,
                              .current = repl->frame.depth, .more = frames.count < frames.total ? "where all" : NULL});
    return NULL;
}

static struct error *select_frame(struct repl *repl, size_t depth) {
    TRY(repl_check_thread(repl));
    struct debugger_frames frames;
    TRY(debugger_frames(repl->debugger, repl->frame.thread, 0, 0, &repl->arena, &frames));
    if (depth && depth >= frames.total)
        return error_new(ERROR_NOT_FOUND, "there is no frame %zu: the thread has %zu, numbered from 0", depth,
                         frames.total);
    repl->frame.depth = depth;
    return repl_show_frame(repl);
}

struct error *command_up(struct repl *repl, const char *line) {
    size_t count = 1;
    TRY(read_optional_number(line, "the number of frames", 0, &count));
    return select_frame(repl, repl->frame.depth + count);
}

struct error *command_down(struct repl *repl, const char *line) {
    size_t count = 1;
    TRY(read_optional_number(line, "the number of frames", 0, &count));
    if (count > repl->frame.depth)
        return error_new(ERROR_NOT_FOUND, "that is past frame 0, the innermost");
    return select_frame(repl, repl->frame.depth - count);
}

struct error *command_frame(struct repl *repl, const char *line) {
    size_t depth = repl->frame.depth;
    TRY(read_optional_number(line, "a frame's number", 0, &depth));
    return select_frame(repl, depth);
}

/* Sets where the listing goes on. */
static struct error *aim_listing(struct repl *repl, const char *line, const struct debugger_place *here) {
    struct breakpoint_spec place = {BREAKPOINT_FILE_LINE, here->source_name, .line = here->line};
    size_t number = 0;
    if (repl->listed && string_is_number(line))
        TRY(read_optional_number(line, "a line", 1, &number));
    else if (*line)
        TRY(read_place(repl, line, &place));
    else if (!here->class_name)
        return error_new(ERROR_FAILED, "no frame is selected, so give File.java:LINE");
    if (!number) {
        if (place.kind != BREAKPOINT_FILE_LINE)
            return error_new(ERROR_USAGE, "`list` takes a line, or File.java:LINE");
        if (!place.target || !place.line)
            return error_new(ERROR_NOT_FOUND, "%s.%s has no source lines", here->class_name, here->method_name);
        if (here->source_name && string_equals(place.target, path_last_part(here->source_name)))
            place.target = here->source_name;
        struct debugger_place named = {.source_name = place.target};
        if (!(repl->listed = find_source(repl, place.target == here->source_name ? here : &named)))
            return error_new(ERROR_NOT_FOUND, "%s is not found; add its folder or jar with `directory PATH`",
                             place.target);
        number = (size_t)place.line;
    }
    repl->next_listed = number > LINES_SHOWN / 2 ? number - LINES_SHOWN / 2 : 1;
    return NULL;
}

struct error *command_list(struct repl *repl, const char *line) {
    struct debugger_place here = {0};
    error_free(repl_place(repl, &here)); /* A file can be listed with no frame; aim_listing() says if one is needed. */
    struct error *error = *line || !repl->listed ? aim_listing(repl, line, &here) : NULL;
    struct source *source = repl->listed;
    if (error || !source)
        return error;
    TRY(source_read(repl->options->sources, source));
    size_t first = repl->next_listed;
    if (first > source->line_count)
        return error_new(ERROR_NOT_FOUND, "%s has only %zu lines", source->path, source->line_count);
    size_t count = MIN_OF(LINES_SHOWN, source->line_count + 1 - first);
    bool is_here = here.source_name && find_source(repl, &here) == source;
    const char *path =
        source->archive ? arena_printf(&repl->arena, "%s!/%s", source->archive, source->path) : source->path;
    repl_show(repl, (struct result){RESULT_SOURCE, .text = path, .first = first, .total = source->line_count,
                                    .lines = source->lines + first - 1, .count = count,
                                    .current = is_here ? (size_t)here.line : 0});
    repl->next_listed += count;
    for (size_t i = first - 1; i < first - 1 + count; i++) {
        if (strstr(source->lines[i], "\uFFFD")) {
            repl_say(repl, "\uFFFD stands for bytes that are not UTF-8. Save the file as UTF-8 to see them.");
            break;
        }
    }
    return NULL;
}

struct error *command_directory(struct repl *repl, const char *line) {
    const char *path;
    TRY(read_path(&repl->arena, line, &path));
    TRY(sources_add_path(repl->options->sources, path));
    repl->listed = NULL;
    repl_say(repl, "Sources are also looked for in %s", path);
    return NULL;
}
