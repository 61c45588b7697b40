/* The redefineClasses request, which is our own. */
#include "base/cstring.h"
#include "dap/session.h"

#include <fts.h>
#include <sys/stat.h>

typedef VECTOR(const char *) path_vector;

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

static void find_changed(struct dap_call *call, const char *folder, path_vector *changed) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return;
    /* By the change of status, as a build that copies from its cache keeps the time of modification. */
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F && string_ends_with(entry->fts_name, ".class") &&
            !is_before(entry->fts_statp->st_ctim, call->session->last_swap))
            VECTOR_PUSH(changed, arena_printf(&call->arena, "%s", entry->fts_path));
    fts_close(walk);
}

static struct error *swap_changed(struct dap_call *call, struct debugger_swap *swap) {
    struct dap_session *session = call->session;
    if (!session->class_folders.count)
        return error_new(ERROR_USAGE, "name the class files or their folder, or set `classPaths` in the configuration");
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    path_vector changed = {0};
    VECTOR_EACH (folder, &session->class_folders)
        find_changed(call, *folder, &changed);
    struct debugger_names paths = {changed.items, changed.count};
    struct error *error =
        paths.count ? debugger_redefine(session->debugger, paths, session->stop.thread, &call->arena, swap) : NULL;
    VECTOR_FREE(&changed);
    if (!error)
        session->last_swap = now;
    return error;
}

struct error *dap_hot_swap(struct dap_call *call, struct debugger_names paths, const char **summary) {
    struct debugger_swap swap = {0};
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = dap_resolve_path(call->session, paths.items[i]);
    TRY(paths.count ? debugger_redefine(call->session->debugger, paths, call->session->stop.thread, &call->arena, &swap)
                    : swap_changed(call, &swap));
    json_object *changed = dap_put_array(call->body, "changedClasses");
    for (size_t i = 0; i < swap.redefined.count; i++)
        dap_put_text(changed, NULL, swap.redefined.items[i]);
    *summary = paths.count ? "None of those classes is loaded"
                           : "No loaded class has changed in this session; name a file or folder to take it anyway";
    if (swap.redefined.count) {
        *summary = arena_printf(&call->arena, "Redefined %s", dap_join(call, swap.redefined, ", "));
        dap_invalidate(call->session);
    }
    if (swap.stale_method)
        *summary = arena_printf(&call->arena, "%s. %s goes on in its old code. %s", *summary, swap.stale_method,
                                swap.can_pop_stale
                                    ? "Restart Frame would make that call again in the new code, and "
                                      "undo nothing that it has changed"
                                    : "That frame cannot be restarted, so only its next call runs the new code");
    return NULL;
}

struct error *dap_redefine_classes(struct dap_call *call) {
    struct debugger_names paths = dap_texts(call, call->arguments, "paths");
    TRY(dap_check(call));
    const char *summary;
    TRY(dap_hot_swap(call, paths, &summary));
    dap_send_line(&call->session->outbox, "console", "%s", summary);
    return NULL;
}
