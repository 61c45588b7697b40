#include "render/memory.h"

#include "base/output/json.h"
#include "render/json/target.h"
#include "render/suspects.h"

static void add_bytes(struct output *output, const char *key, uint64_t bytes, bool is_known) {
    json_optional_integer(output, key, (int64_t)bytes, is_known);
}

static void add_answer(struct output *output, const char *const *sentences, size_t count) {
    json_begin_array(output, "answer");
    for (size_t i = 0; i < count; i++)
        json_string(output, NULL, sentences[i]);
    json_end_array(output);
}

static void add_uses(struct output *output, const struct memory_overview *overview) {
    json_begin_array(output, "uses");
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        const struct use_row *row = &overview->uses[use];
        json_begin_object(output, NULL);
        json_string(output, "use", described_uses[use].key);
        json_string(output, "label", described_uses[use].label);
        add_bytes(output, "resident_bytes", row->resident, row->is_checked);
        add_bytes(output, "allocated_bytes", row->size, row->size);
        json_boolean(output, "estimate", row->is_estimate);
        json_string(output, "note", row->note);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_amount(struct output *output, const char *key, struct owned_amount amount) {
    json_begin_object(output, key);
    json_unsigned(output, "objects", amount.objects);
    json_unsigned(output, "bytes", amount.bytes);
    json_end_object(output);
}

static void add_holders(struct output *output, const struct holders *holders, size_t limit) {
    json_holders(output, "holders", holders->all.items, MIN_OF(holders->all.count, limit));
}

static void add_owners(struct output *output, const struct memory_overview *overview, size_t limit) {
    json_begin_array(output, "owners");
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++) {
        const struct owner_group *group = &overview->owners[kind];
        if (!group->objects)
            continue;
        json_begin_object(output, NULL);
        json_string(output, "kind", described_owners[kind].key);
        json_string(output, "noun", described_owners[kind].noun);
        json_string(output, "use", described_uses[described_owners[kind].use].key);
        json_unsigned(output, "objects", group->objects);
        json_unsigned(output, "allocated_bytes", group->bytes);
        add_bytes(output, "resident_bytes", group->resident, overview->uses[described_owners[kind].use].is_checked);
        json_boolean(output, "estimate", group->is_estimate);
        json_string(output, "note", group->note);
        add_amount(output, "held", (struct owned_amount){group->holders.objects, group->holders.bytes});
        add_amount(output, "softly_held", group->soft);
        add_amount(output, "garbage", group->garbage);
        add_holders(output, &group->holders, limit);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_loaders(struct output *output, const struct memory_overview *overview, size_t limit) {
    json_begin_array(output, "loaders");
    for (size_t i = 0; i < MIN_OF(overview->loaders.count, limit); i++) {
        const struct loader_group *group = &overview->loaders.items[i];
        json_begin_object(output, NULL);
        json_string(output, "class", group->class_name);
        json_string(output, "summary", group->summary);
        json_unsigned(output, "loaders", group->loaders);
        json_unsigned(output, "classes", group->classes);
        json_unsigned(output, "used_bytes", group->used);
        json_unsigned(output, "committed_bytes", group->committed);
        add_holders(output, &group->holders, limit);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_files(struct output *output, const struct memory_overview *overview, size_t limit) {
    json_begin_array(output, "files");
    for (size_t i = 0; i < MIN_OF(overview->files.count, limit); i++) {
        json_begin_object(output, NULL);
        json_string(output, "path", overview->files.items[i].path);
        json_unsigned(output, "resident_bytes", overview->files.items[i].resident);
        json_unsigned(output, "mapped_bytes", overview->files.items[i].mapped);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_limits(struct output *output, const struct memory_overview *overview) {
    json_begin_array(output, "limits");
    for (enum limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
        const struct limit_row *row = &overview->limits[kind];
        if (!row->applies)
            continue;
        json_begin_object(output, NULL);
        json_string(output, "limit", described_limits[kind].key);
        json_string(output, "label", described_limits[kind].label);
        json_string(output, "setting", described_limits[kind].setting);
        json_boolean(output, "checked", row->limit != LIMIT_UNKNOWN);
        add_bytes(output, "limit_bytes", row->limit, limit_is_set(row->limit));
        add_bytes(output, "used_bytes", row->used, row->used != LIMIT_UNKNOWN);
        add_bytes(output, "held_bytes", row->held, row->used != LIMIT_UNKNOWN);
        json_boolean(output, "reached", row->is_reached);
        json_string(output, "holder", row->holder);
        json_end_object(output);
    }
    json_end_array(output);
    json_string(output, "misfit", overview->misfit);
}

void memory_add_json_members(struct output *output, const struct memory_overview *overview, size_t limit) {
    bool is_recorded = overview->has_account && !overview->is_estimate;
    add_answer(output, overview->answer.items, overview->answer.count);
    add_bytes(output, "resident_bytes", overview->resident, overview->has_account);
    json_boolean(output, "estimate", overview->is_estimate);
    add_bytes(output, "mapped_again_bytes", overview->repeated_bytes, is_recorded);
    add_bytes(output, "swapped_bytes", overview->swapped_bytes, is_recorded);
    json_string(output, "other_allocator", overview->other_allocator);
    add_uses(output, overview);
    add_limits(output, overview);
    add_owners(output, overview, limit);
    add_loaders(output, overview, limit);
    add_files(output, overview, limit);
}

static void add_growth(struct output *output, const struct memory_growth *growth, size_t limit) {
    json_begin_object(output, "growth");
    add_answer(output, growth->answer.items, growth->answer.count);
    json_integer(output, "seconds", growth->seconds);
    json_optional_integer(output, "resident_bytes", growth->resident, growth->has_resident);
    json_begin_array(output, "uses");
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        json_begin_object(output, NULL);
        json_string(output, "use", described_uses[use].key);
        json_optional_integer(output, "resident_bytes", growth->uses[use].resident, growth->uses[use].has_resident);
        json_integer(output, "allocated_bytes", growth->uses[use].size);
        json_end_object(output);
    }
    json_end_array(output);
    json_begin_array(output, "native");
    for (size_t i = 0; i < MIN_OF(growth->native.count, limit); i++) {
        const struct native_growth *row = &growth->native.items[i];
        json_begin_object(output, NULL);
        json_string(output, "kind", row->kind);
        json_string(output, "description", row->description);
        json_integer(output, "bytes", row->bytes);
        json_integer(output, "objects", row->objects);
        json_unsigned(output, "bytes_now", row->bytes_now);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_object(output);
}

void memory_print_json(struct output *output, const struct jvm_facts *jvm, const struct memory_view *view) {
    json_begin_document(output, "jloupe.memory");
    json_target(output, jvm);
    memory_add_json_members(output, view->overview, view->limit);
    heap_findings_add_json(output, &view->overview->heap);
    if (view->growth)
        add_growth(output, view->growth, view->limit);
    else
        json_raw(output, "growth", "null");
    heap_growth_add_json(output, view->growth ? &view->growth->heap : NULL);
    json_end_document(output, jvm->warnings);
}
