/* The commands about threads. */
#include "base/cstring.h"
#include "repl/commands.h"

enum {
    DEFAULT_DEPTH = 64,
    GROUPS_PER_PAGE = 20,
    THREADS_PER_PAGE = 50,
    THREADS_PER_GROUP = 3,
};

struct threads_page {
    size_t group, page, depth;
};

static struct error *read_page(const char *line, struct threads_page *page) {
    *page = (struct threads_page){0, 1, DEFAULT_DEPTH};
    while (*line) {
        if (take_keyword(&line, "group"))
            TRY(take_number(&line, "a group's number", 1, &page->group));
        else if (take_keyword(&line, "page"))
            TRY(take_number(&line, "a page's number", 1, &page->page));
        else if (take_keyword(&line, "depth"))
            TRY(take_number(&line, "the depth", 0, &page->depth));
        else
            return expect_end(line);
    }
    return NULL;
}

struct error *command_threads(struct repl *repl, const char *line) {
    struct threads_page page;
    TRY(read_page(line, &page));
    size_t size = page.group ? THREADS_PER_PAGE : GROUPS_PER_PAGE, first = (page.page - 1) * size;
    struct debugger_groups_query query = {page.depth, first, size, 0, THREADS_PER_GROUP};
    if (page.group)
        query = (struct debugger_groups_query){page.depth, page.group - 1, 1, first, size};
    struct debugger_groups groups;
    TRY(debugger_group_threads(repl->debugger, query, &repl->arena, &groups));
    if (page.group && !groups.count)
        return error_new(ERROR_NOT_FOUND, "there is no group %zu: there are %zu", page.group, groups.total_groups);
    size_t total = page.group ? groups.items[0].thread_count : groups.total_groups;
    if (first && first >= total)
        return error_new(ERROR_NOT_FOUND, "there is no page %zu: the last is %zu", page.page,
                         (total + size - 1) / size);
    struct arena *arena = &repl->arena;
    const char *more = NULL;
    if (first + size < total) {
        more = arena_printf(arena, "threads%s page %zu%s",
                            page.group ? arena_printf(arena, " group %zu", page.group) : "", page.page + 1,
                            page.depth == DEFAULT_DEPTH ? "" : arena_printf(arena, " depth %zu", page.depth));
        repl->repeat = memory_copy_string(more);
    }
    repl_show(repl, (struct result){RESULT_THREADS, .groups = &groups, .is_one_group = page.group,
                                    .first = query.first_group, .more = more});
    return NULL;
}

/* The whole line names it, as a name may have blanks. */
static struct error *find_thread(struct repl *repl, const char *line, struct debugger_thread *thread) {
    const char *name = line;
    if (*line == '"' && strlen(line) > 1 && string_ends_with(line, "\""))
        name = arena_copy_text(&repl->arena, line + 1, strlen(line) - 2);
    uint64_t id;
    TRY(debugger_find_thread(repl->debugger, name, &id));
    return debugger_describe_thread(repl->debugger, id, &repl->arena, thread);
}

struct error *command_thread(struct repl *repl, const char *line) {
    if (!*line)
        return repl_show_frame(repl);
    struct debugger_thread thread;
    TRY(find_thread(repl, line, &thread));
    if (!debugger_is_thread_stopped(repl->debugger, thread.id) && !thread.is_held)
        return error_new(ERROR_FAILED, "the thread is running; stop it with `suspend %s`, or all with `suspend`", line);
    repl->frame = (struct debugger_frame){thread.id, 0};
    return repl_show_frame(repl);
}

static struct error *hold(struct repl *repl, const char *line, bool is_held) {
    struct debugger_thread thread;
    TRY(find_thread(repl, line, &thread));
    if (!is_held && !thread.is_held)
        return error_new(ERROR_FAILED, "`suspend` has not been used on that thread; it runs when the program does");
    TRY(debugger_hold_thread(repl->debugger, thread.id, is_held));
    if (!is_held && thread.id == repl->frame.thread && !debugger_is_stopped(repl->debugger))
        repl->frame = (struct debugger_frame){0};
    repl_say(repl,
             is_held ? "Thread %lld stays suspended until `resume %lld`." : "Thread %lld runs when the program does.",
             (long long)thread.number, (long long)thread.number);
    return NULL;
}

struct error *command_suspend(struct repl *repl, const char *line) {
    if (*line && !string_equals(line, "all"))
        return hold(repl, line, true);
    if (debugger_is_stopped(repl->debugger) && !debugger_are_others_running(repl->debugger)) {
        repl_say(repl, "The program is stopped already.");
        return NULL;
    }
    TRY(debugger_pause(repl->debugger));
    return repl_wait_for_stop(repl);
}

struct error *command_resume(struct repl *repl, const char *line) {
    if (*line && !string_equals(line, "all"))
        return hold(repl, line, false);
    TRY(debugger_resume(repl->debugger));
    repl->frame = (struct debugger_frame){0};
    repl_say(repl, "The program is running.");
    return NULL;
}

struct error *command_locks(struct repl *repl, const char *line) {
    struct debugger_thread one;
    struct debugger_threads threads = {&one, 1};
    bool is_one = *line && !string_equals(line, "all");
    TRY(is_one ? find_thread(repl, line, &one) : debugger_list_threads(repl->debugger, &repl->arena, &threads));
    struct debugger_locks *locks;
    TRY(debugger_locks(repl->debugger, threads, &repl->arena, &locks));
    size_t count = 0;
    for (size_t i = 0; i < threads.count; i++) {
        if (is_one || locks[i].held_count || locks[i].awaited)
            locks[count++] = locks[i];
    }
    const char *limits = arena_printf(
        &repl->arena, "a java.util.concurrent lock shows only at a thread that waits for it%s",
        is_one ? ""
               : ", and a virtual thread only if it has lately stopped or been selected; `jloupe stack` reads all");
    repl_show(repl, (struct result){RESULT_LOCKS, .text = limits, .locks = locks, .count = count});
    return NULL;
}
