#include "analysis/memory/steps.h"
#include "analysis/phrases.h"
#include "base/text.h"

const char *overview_escaped(struct memory_overview *overview, const char *text) {
    struct buffer safe = {0};
    text_add_escaped(&safe, text);
    const char *copy = arena_copy_string(&overview->arena, buffer_string(&safe));
    buffer_free(&safe);
    return copy;
}

static void add_amount(struct owned_amount *amount, uint64_t bytes) {
    amount->objects++;
    amount->bytes += bytes;
}

static void add_owner_group(struct overview_builder *builder, enum owner_kind kind) {
    struct owner_group *group = &builder->out->owners[kind];
    VECTOR(struct held_object) held = {0};
    VECTOR_EACH (owner, &builder->search.owners) {
        if (owner->kind != kind || !owner->bytes)
            continue;
        group->objects++;
        group->bytes += owner->bytes;
        group->resident += owner->resident;
        if (ownership_reaches(builder->ownership, owner->object))
            VECTOR_PUSH(&held, {owner->object, owner->bytes});
        else
            add_amount(marks_have(&builder->softly_held, owner->object) ? &group->soft : &group->garbage, owner->bytes);
    }
    group->is_estimate = builder->search.is_estimate[kind];
    if (held.count)
        holders_of_objects(builder->ownership, held.items, held.count, KEPT_HOLDERS, &group->holders);
    VECTOR_FREE(&held);
}

static const char *name_handle_field(struct overview_builder *builder) {
    struct map bytes_by_field = {0};
    const struct native_owner *largest = NULL;
    uintptr_t most = 0;
    VECTOR_EACH (owner, &builder->search.owners) {
        if (owner->kind != OWNER_HANDLE || !owner->bytes)
            continue;
        uintptr_t key = (uintptr_t)owner->handle_field, bytes = (uintptr_t)map_get(&bytes_by_field, key) + owner->bytes;
        map_put(&bytes_by_field, key, (void *)bytes);
        largest = bytes > most ? owner : largest;
        most = MAX_OF(most, bytes);
    }
    map_free(&bytes_by_field);
    if (!largest)
        return NULL;
    return overview_escaped(builder->out, arena_printf(&builder->out->arena, "most in the field %s.%s",
                                                       largest->handle_class->name, largest->handle_field->name));
}

static void add_owners(struct overview_builder *builder) {
    struct memory_overview *out = builder->out;
    range_list none[AREA_COUNT] = {0};
    owners_measure(&builder->search, builder->account ? builder->account->resident : none);
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++)
        add_owner_group(builder, kind);
    out->owners[OWNER_HANDLE].note = name_handle_field(builder);
    struct owner_group *chunks = &out->owners[OWNER_NETTY_CHUNK];
    uint64_t unused = MIN_OF(builder->search.netty_free_bytes, chunks->bytes);
    if (chunks->objects)
        chunks->note = arena_printf(&out->arena,
                                    "%s is free, and %s is handed out to no reachable buffer: cached by threads, or "
                                    "lost without release()",
                                    phrase_size(&out->arena, unused), phrase_size(&out->arena, chunks->bytes - unused));
}

static int compare_files(const void *a, const void *b) {
    const struct resident_file *first = a, *second = b;
    return first->resident != second->resident ? COMPARE(second->resident, first->resident)
                                               : strcmp(first->path, second->path);
}

static void add_files(const struct memory_account *account, struct memory_overview *out) {
    VECTOR_EACH (file, &account->files) {
        if (!file->resident)
            continue;
        VECTOR_PUSH(&out->files, *file);
        VECTOR_LAST(&out->files)->path = arena_copy_string(&out->arena, file->path);
    }
    VECTOR_SORT(&out->files, compare_files);
}

void memory_overview_build(struct heap *heap, const struct ownership *ownership, struct memory_account *account,
                           struct overview_request request, struct memory_overview *out) {
    *out = (struct memory_overview){.time = heap->jvm->time, .process_id = heap->jvm->process_id};
    struct overview_builder builder = {.heap = heap,
                                       .ownership = ownership,
                                       .account = account,
                                       .out = out,
                                       .search = {.heap = heap, .objects = heap->objects, .account = account}};
    uint64_t maximum = account && limit_is_set(account->use.heap.limit) ? account->use.heap.limit : 0;
    heap_findings_build(ownership, (struct findings_request){maximum, request.finds_waste, request.shows_values},
                        &out->heap);
    marks_open(&builder.softly_held, heap);
    overview_survey_objects(&builder);
    add_owners(&builder);
    if (account) {
        out->has_account = true;
        out->is_estimate = account->is_by_content;
        out->repeated_bytes = account->repeated_bytes;
        out->swapped_bytes = account->swapped_bytes;
        out->other_allocator = account->other_allocator;
        add_files(account, out);
        overview_add_loaders(&builder);
    }
    overview_add_uses(&builder);
    if (account)
        overview_add_clues(&builder);
    overview_add_limits(&builder);
    overview_add_answer(out);
    owner_search_free(&builder.search);
    marks_close(&builder.softly_held);
    VECTOR_FREE(&builder.humongous_waste);
}

void memory_overview_free(struct memory_overview *overview) {
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++)
        holders_free(&overview->owners[kind].holders);
    VECTOR_EACH (group, &overview->loaders)
        holders_free(&group->holders);
    VECTOR_FREE(&overview->loaders);
    VECTOR_FREE(&overview->files);
    VECTOR_FREE(&overview->answer);
    heap_findings_free(&overview->heap);
    arena_free(&overview->arena);
}
