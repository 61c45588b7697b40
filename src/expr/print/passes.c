/* Printing in passes, so that a host can fetch a whole level of references at once. */
#include "base/cstring.h"
#include "expr/collections/collections.h"
#include "expr/print/printer.h"
#include "expr/types/conversions.h"

/* A JVM that keeps changing could otherwise ask for passes without end. */
enum {
    MOST_PASSES = 200
};

bool run_passes(struct expr_host *host, int round_trips, bool (*pass)(void *context), void *context) {
    bool was_deferring = host->may_defer, is_done = false;
    host->may_defer = host->ops->await_deferred;
    for (int settled = 0; host->may_defer && !is_done; settled++) {
        is_done = pass(context) || (round_trips && settled == round_trips);
        host->may_defer = !is_done && host->ops->await_deferred(host) && settled < MOST_PASSES;
    }
    is_done = is_done || pass(context);
    host->may_defer = was_deferring;
    return is_done;
}

struct printing {
    struct expr_host *host;
    const struct expr_value *values;
    size_t count;
    struct expr_limits limits;
    struct buffer text;
    struct expr_summary *summaries;
};

static bool print_pass(void *context) {
    struct printing *printing = context;
    printing->text.length = 0;
    return print_once(printing->host, *printing->values, printing->limits, &printing->text);
}

bool expr_print(struct expr_host *host, struct expr_value value, struct expr_limits limits, struct buffer *out) {
    struct printing printing = {.host = host, .values = &value, .limits = limits};
    bool is_whole = run_passes(host, limits.round_trips, print_pass, &printing);
    buffer_append(out, printing.text.data, printing.text.length);
    buffer_free(&printing.text);
    return is_whole;
}

static struct error *describe_children(struct expr_host *host, uint64_t object, struct expr_summary *out) {
    struct expr_class *class;
    out->has_named = true; /* Until more is known, an editor should offer to open it. */
    TRY(ASK(host, class_of, object, &class));
    out->type = class_name(host, class);
    out->has_named = !signature_unboxed(class->signature) && !string_equals(class->signature, STRING_SIGNATURE);
    if (class_is_array(class)) {
        int32_t length;
        TRY(ASK(host, array_length, object, &length));
        out->indexed = length;
        out->has_named = false;
    }
    if (!out->has_named)
        return NULL;
    struct collection collection;
    TRY(collection_open(host, object, class, &collection));
    out->indexed = collection.layout && !collection.may_have_more ? collection.size : 0;
    member_vector fields = {0};
    struct error *error = class_list_instance_fields(host, class, &fields);
    out->has_named = error || fields.count;
    VECTOR_EACH (field, &fields)
        out->added_fields += collection.layout && !string_starts_with((*field)->holder->signature, "Ljava/") &&
                             !string_starts_with((*field)->holder->signature, collection.library->prefix);
    VECTOR_FREE(&fields);
    return error;
}

static bool summarize(struct printing *printing, struct expr_value value, struct expr_summary *out) {
    struct expr_host *host = printing->host;
    *out = (struct expr_summary){.type = ""};
    printing->text.length = 0;
    bool is_whole = print_once(host, value, printing->limits, &printing->text);
    out->text = arena_copy_text(&host->arena, printing->text.data, printing->text.length);
    if (value.kind == EXPR_OBJECT && value.object) {
        struct error *error = describe_children(host, value.object, out);
        is_whole &= !error;
        error_free(error); /* The summary is marked, and listing its children gives the reason. */
    } else if (value.kind != EXPR_OBJECT && value.kind != EXPR_ABSENT) {
        out->type = signature_name(&host->arena, literal_type(value));
    }
    out->is_damaged = !is_whole && !host->may_defer;
    return is_whole;
}

static bool summary_pass(void *context) {
    struct printing *printing = context;
    bool is_whole = true;
    for (size_t i = 0; i < printing->count; i++)
        is_whole &= summarize(printing, printing->values[i], &printing->summaries[i]);
    return is_whole;
}

void expr_summarize(struct expr_host *host, const struct expr_value *values, size_t count, struct expr_limits limits,
                    struct expr_summary *out) {
    struct printing printing = {host, values, count, limits, .summaries = out};
    run_passes(host, limits.round_trips, summary_pass, &printing);
    buffer_free(&printing.text);
}
