#include "render/suspects.h"
#include "base/output/json.h"

void json_holders(struct output *output, const char *key, const struct holder *holders, size_t count) {
    json_begin_array(output, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(output, NULL);
        json_string(output, "name", holders[i].name);
        json_string(output, "path", holders[i].path);
        json_unsigned(output, "objects", holders[i].objects);
        json_unsigned(output, "bytes", holders[i].bytes);
        json_address(output, "example", holders[i].example);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_suspects(struct output *output, const char *key, const suspect_list *suspects) {
    static const char *const kinds[] = {[SUSPECT_ACCUMULATION] = "accumulation",
                                        [SUSPECT_THREAD_LOCAL] = "thread_local",
                                        [SUSPECT_SPREAD] = "spread",
                                        [SUSPECT_LOADERS] = "loaders"};
    json_begin_array(output, key);
    VECTOR_EACH (suspect, suspects) {
        json_begin_object(output, NULL);
        json_string(output, "kind", kinds[suspect->kind]);
        json_string(output, "summary", suspect->summary);
        json_unsigned(output, "bytes", suspect->bytes);
        json_unsigned(output, "count", suspect->count);
        json_string(output, "class", suspect->class_name);
        json_string(output, "contents", suspect->contents);
        json_holders(output, "holders", suspect->holders.items, suspect->holders.count);
        json_unsigned(output, "holders_left_out", suspect->holders_left_out);
        json_holders(output, "also_held_by", suspect->sharers.items, suspect->sharers.count);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_waste(struct output *output, const struct heap_findings *findings) {
    static const char *const keys[] = {[WASTE_DUPLICATE_STRINGS] = "duplicate_strings",
                                       [WASTE_DUPLICATE_ARRAYS] = "duplicate_arrays",
                                       [WASTE_EMPTY_COLLECTIONS] = "empty_collections",
                                       [WASTE_OVERSIZED_COLLECTIONS] = "oversized_collections"};
    struct arena arena = {0};
    json_begin_array(output, "waste");
    for (enum waste_kind kind = 0; kind < WASTE_KINDS; kind++) {
        const struct waste_of_kind *waste = &findings->waste.kinds[kind];
        json_begin_object(output, NULL);
        json_string(output, "kind", keys[kind]);
        json_string(output, "summary", waste_summary(&arena, &findings->waste, kind));
        json_boolean(output, "notable", waste_is_notable(waste, findings->bytes));
        json_unsigned(output, "bytes", waste->holders.bytes);
        json_unsigned(output, "count", waste->holders.objects);
        json_unsigned(output, "bytes_not_compared", waste->bytes_not_compared);
        json_string(output, "commonest_value", waste->value);
        json_holders(output, "holders", waste->holders.all.items, waste->holders.all.count);
        json_end_object(output);
    }
    json_end_array(output);
    arena_free(&arena);
}

void heap_findings_add_json(struct output *output, const struct heap_findings *findings) {
    if (findings) {
        add_suspects(output, "leak_suspects", &findings->suspects);
        add_suspects(output, "other_holders", &findings->others);
    } else {
        json_raw(output, "leak_suspects", "null");
        json_raw(output, "other_holders", "null");
    }
    if (findings && findings->waste.is_known)
        add_waste(output, findings);
    else
        json_raw(output, "waste", "null");
}

void heap_growth_add_json(struct output *output, const struct heap_growth *growth) {
    if (!growth) {
        json_raw(output, "growth_by_holder", "null");
        return;
    }
    json_begin_array(output, "growth_by_holder");
    VECTOR_EACH (each, &growth->holders) {
        json_begin_object(output, NULL);
        json_string(output, "name", each->holder->holders.items->name);
        json_string(output, "path", each->holder->holders.items->path);
        json_string(output, "contents", each->holder->contents);
        json_integer(output, "bytes_change", each->bytes);
        json_integer(output, "members_change", each->members);
        json_unsigned(output, "bytes", each->bytes_now);
        json_end_object(output);
    }
    json_end_array(output);
}
