/* The stackTrace and source requests. */
#include "base/cstring.h"
#include "dap/session.h"
#include "debugger/threads.h"

struct error *dap_frame_argument(struct dap_call *call, struct debugger_frame *frame) {
    int number = dap_integer(call, call->arguments, "frameId", -1);
    TRY(dap_check(call));
    *frame = (struct debugger_frame){0};
    return number < 0 ? NULL : references_find_frame(&call->session->references, number, frame);
}

bool dap_put_place(struct dap_session *session, json_object *parent, const struct debugger_place *place) {
    /* Replaced code does not have the lines of the file as it is now. */
    bool has_line = place->source_name && place->line && !place->is_obsolete;
    struct source *source = has_line ? debugger_find_source(session->debugger, place) : NULL;
    if (!source)
        return false;
    json_object *entry = dap_put_object(parent, "source");
    dap_put_text(entry, "name", path_last_part(source->path));
    dap_put_text(entry, "path", source->path);
    if (source->archive) {
        dap_put_integer(entry, "sourceReference",
                        references_source_number(&session->references, source, place->source_name));
        dap_put_text(entry, "origin", source->archive);
        dap_put_text(entry, "adapterData", place->source_name);
    }
    dap_put_integer(parent, "line", place->line - 1 + session->first_line);
    return true;
}

static void put_frame(struct dap_call *call, json_object *entry, const struct debugger_place *place) {
    const char *dot = strrchr(place->class_name, '.');
    struct buffer name = {0};
    bool has_source = dap_put_place(call->session, entry, place);
    buffer_printf(&name, "%s.%s", has_source && dot ? dot + 1 : place->class_name, place->method_name);
    if (place->is_obsolete || place->is_native)
        buffer_add_string(&name, place->is_native ? " (native)" : " (replaced)");
    else if (!has_source && place->source_name && place->line)
        buffer_printf(&name, " (%s:%d)", path_last_part(place->source_name), place->line);
    dap_put_text(entry, "name", buffer_string(&name));
    buffer_free(&name);
    dap_put_integer(entry, "column", has_source ? call->session->first_column : 0);
    if (!has_source) {
        dap_put_integer(entry, "line", 0);
        dap_put_text(entry, "presentationHint", "subtle");
    }
}

struct error *dap_stack_trace(struct dap_call *call) {
    struct dap_session *session = call->session;
    size_t first = dap_integer(call, call->arguments, "startFrame", 0);
    size_t count = dap_integer(call, call->arguments, "levels", 0);
    uint64_t thread;
    TRY(dap_thread_argument(call, &thread));
    if (!debugger_is_thread_stopped(session->debugger, thread))
        return error_new(ERROR_FAILED, "the thread is running; pause it first");
    struct debugger_frames frames;
    TRY(debugger_frames(session->debugger, thread, first, count ? count : INT32_MAX, &call->arena, &frames));
    json_object *list = dap_put_array(call->body, "stackFrames");
    for (size_t i = 0; i < frames.count; i++) {
        json_object *entry = dap_put_object(list, NULL);
        struct handle handle = {.kind = HANDLE_FRAME, .frame = {thread, first + i}};
        dap_put_integer(entry, "id", references_add_handle(&session->references, handle));
        put_frame(call, entry, &frames.items[i]);
        if (frames.items[i].is_native || first + i + 1 == frames.total)
            dap_put_boolean(entry, "canRestart", false);
    }
    dap_put_integer(call->body, "totalFrames", (int64_t)frames.total);
    return NULL;
}

struct error *dap_source(struct dap_call *call) {
    struct dap_session *session = call->session;
    int number = dap_integer(call, dap_object(call, call->arguments, "source"), "sourceReference",
                             dap_integer(call, call->arguments, "sourceReference", 0));
    TRY(dap_check(call));
    const struct archived_source *archived = references_find_source(&session->references, number);
    if (!archived)
        return error_new(ERROR_NOT_FOUND, "there is no source for this; add its folder or jar to `sourcePaths`");
    TRY(source_read(session->sources, archived->source));
    struct buffer text = {0};
    for (size_t i = 0; i < archived->source->line_count; i++)
        buffer_printf(&text, "%s\n", archived->source->lines[i]);
    dap_put_text(call->body, "content", buffer_string(&text));
    if (string_ends_with(archived->name, ".java"))
        dap_put_text(call->body, "mimeType", "text/x-java");
    buffer_free(&text);
    return NULL;
}
