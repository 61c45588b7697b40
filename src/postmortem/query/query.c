/* Only the rows that can still be among the first are kept, and only those that are shown get their values printed. */
#include "postmortem/query/query.h"

#include "base/cstring.h"
#include "base/intern.h"
#include "postmortem/query/keys.h"

enum order {
    BY_RETAINED,
    BY_SHALLOW,
    BY_ADDRESS,
    BY_COUNT,
    BY_SUM,
    BY_EXPRESSION
};

struct candidate {
    struct sort_key key;
    bool is_reversed;
    struct listed_row row;
};

struct query {
    struct query_request request;
    term_list where, keys, values, sort, sum; /* The first and the last two have at most one. */
    enum order order;
    struct query_fault fault;
    struct listing listing;

    struct term_scope scope;
    struct interner groups; /* To their rows. */
    struct arena group_arena;
    struct buffer group_key;
    VECTOR(struct candidate) best;
    bool is_cut; /* The first `limit` of the best are sorted, and later rows must beat the last of those. */
};

static struct error *choose_order(struct query *query) {
    static const char *const words[] = {[BY_RETAINED] = "retained",
                                        [BY_SHALLOW] = "shallow",
                                        [BY_ADDRESS] = "address",
                                        [BY_COUNT] = "count",
                                        [BY_SUM] = "sum"};
    const struct query_request *request = &query->request;
    const char *sort = request->sort ? request->sort : request->group_by ? "count" : "retained";
    for (query->order = 0; query->order < BY_EXPRESSION; query->order++) {
        bool applies = query->order == BY_COUNT ? !!request->group_by : query->order != BY_SUM || request->sum;
        if (applies && string_equals(sort, words[query->order]))
            return NULL;
    }
    return terms_add(&query->sort, &query->listing.arena, "sort", sort, false, &query->fault);
}

struct error *query_open(struct query_request request, struct query **out) {
    struct query *query = *out = memory_allocate(1, sizeof *query);
    struct arena *arena = &query->listing.arena;
    query->request = request;
    TRY(terms_add(&query->where, arena, "where", request.where, false, &query->fault));
    TRY(terms_add(&query->keys, arena, "group-by", request.group_by, true, &query->fault));
    TRY(terms_add(&query->values, arena, "print", request.print || request.group_by ? request.print : "this", true,
                  &query->fault));
    TRY(terms_add(&query->sum, arena, "sum", request.sum, false, &query->fault));
    return choose_order(query);
}

static int compare_candidates(const void *a, const void *b) {
    const struct candidate *first = a, *second = b;
    int order = key_compare(&first->key, &second->key, first->is_reversed);
    return order ? order : COMPARE(first->row.instance.address, second->row.instance.address);
}

static void cut_to_limit(struct query *query) {
    VECTOR_SORT(&query->best, compare_candidates);
    while (query->best.count > query->request.limit)
        free(query->best.items[--query->best.count].key.text);
    query->is_cut = true;
}

/* The scope is at the row's instance. */
static struct sort_key key_of_row(struct query *query, const struct listed_row *row) {
    switch (query->order) {
    case BY_RETAINED:
        return key_of_number(row->totals.retained_bytes);
    case BY_SHALLOW:
        return key_of_number(row->totals.own_bytes);
    case BY_ADDRESS:
        return key_of_number(-(long double)row->instance.address);
    case BY_COUNT:
        return key_of_number(row->totals.count);
    case BY_SUM:
        return key_of_number(row->sum.is_real ? (long double)row->sum.real : (long double)row->sum.whole);
    default:
        return key_of_term(&query->scope, query->sort.items);
    }
}

static void offer(struct query *query, const struct listed_row *row) {
    struct candidate candidate = {key_of_row(query, row), query->request.is_reversed, *row};
    if (query->is_cut && compare_candidates(&candidate, &query->best.items[query->request.limit - 1]) > 0) {
        free(candidate.key.text);
        return;
    }
    VECTOR_PUSH(&query->best, candidate);
    if (query->best.count / 2 >= query->request.limit)
        cut_to_limit(query);
}

static struct listed_row *find_group(struct query *query) {
    query->group_key.length = 0;
    VECTOR_EACH (term, &query->keys)
        key_add_identity(&query->scope, term, &query->group_key);
    struct interned *entry =
        intern(&query->groups, &query->group_arena, query->group_key.data, query->group_key.length);
    if (!entry->value) {
        entry->value = ARENA_NEW(&query->group_arena, struct listed_row);
        query->listing.groups++;
    }
    return entry->value;
}

static void add_match(struct query *query, const struct instance *instance) {
    struct listed_row single = {0}, *row = query->keys.count ? find_group(query) : &single;
    struct listed_sum term = query->sum.count ? sum_of_term(&query->scope, query->sum.items) : (struct listed_sum){0};
    if (!row->totals.count || instance->retained_bytes > row->instance.retained_bytes)
        row->instance = *instance;
    instance_totals_add(&row->totals, instance);
    instance_totals_add(&query->listing.matches, instance);
    sum_add(&row->sum, term);
    sum_add(&query->listing.sum, term);
    if (row == &single)
        offer(query, row);
}

static bool consider(void *context, const struct instance *instance) {
    struct query *query = context;
    bool matches = true;
    query->listing.instances++;
    term_scope_enter(&query->scope, instance);
    if (query->where.count && !term_test(&query->scope, query->where.items, &matches))
        query->listing.unevaluated++;
    else if (matches)
        add_match(query, instance);
    return !query->scope.hopeless;
}

static void offer_groups(struct query *query) {
    MAP_EACH (bucket, &query->groups.by_hash) {
        for (const struct interned *entry = bucket->value; entry && !query->scope.hopeless; entry = entry->same_hash) {
            const struct listed_row *row = entry->value;
            if (query->order == BY_EXPRESSION)
                term_scope_enter(&query->scope, &row->instance);
            offer(query, row);
        }
    }
}

static const struct listed_value *show_terms(struct query *query, term_list *terms, bool is_counted) {
    struct listed_value *values = arena_allocate(&query->listing.arena, terms->count, sizeof *values);
    for (size_t i = 0; i < terms->count; i++)
        values[i] = term_show(&query->scope, &terms->items[i], is_counted, &query->listing.arena);
    return values;
}

static void show_rows(struct query *query) {
    cut_to_limit(query);
    for (size_t i = 0; i < query->best.count && !query->scope.hopeless; i++) {
        struct listed_row row = query->best.items[i].row;
        term_scope_enter(&query->scope, &row.instance);
        row.keys = show_terms(query, &query->keys, false);
        row.values = show_terms(query, &query->values, true);
        VECTOR_PUSH(&query->listing.rows, row);
    }
}

static struct error *conclude(struct query *query) {
    const struct {
        const term_list *terms;
        const char *effect;
    } uses[] = {{&query->where, "left out"},
                {&query->keys, "grouped by the reason"},
                {&query->sum, "counted as 0"},
                {&query->sort, "put last"},
                {&query->values, "shown with the reason"}};
    if (query->scope.hopeless)
        return term_conclude(&query->scope, query->scope.hopeless, "", &query->fault);
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        VECTOR_EACH (term, uses[i].terms)
            TRY(term_conclude(&query->scope, term, uses[i].effect, &query->fault));
    }
    return NULL;
}

static const char **list_sources(struct arena *arena, const term_list *terms) {
    const char **sources = arena_allocate(arena, terms->count, sizeof *sources);
    for (size_t i = 0; i < terms->count; i++)
        sources[i] = terms->items[i].source;
    return sources;
}

static struct error *search(struct query *query, struct heap *heap) {
    bool *is_wanted = arena_allocate(&query->listing.arena, heap->shapes.count, sizeof *is_wanted);
    TRY(instances_choose_classes(heap, query->request.class_name, !query->request.is_exact, is_wanted,
                                 &query->listing.class_name));
    TRY(instances_visit(heap, is_wanted, consider, query));
    offer_groups(query);
    show_rows(query);
    return conclude(query);
}

struct error *query_run(struct query *query, struct heap *heap, const struct listing **out) {
    struct listing *listing = &query->listing;
    term_scope_open(&query->scope, heap);
    struct error *error = search(query, heap);
    term_scope_close(&query->scope);
    listing->sum_source = query->request.sum;
    listing->coverage = heap->coverage;
    listing->bytes_not_understood = heap->bytes_not_understood;
    listing->has_condition = query->where.count;
    listing->key_sources = list_sources(&listing->arena, &query->keys);
    listing->key_count = query->keys.count;
    listing->value_sources = list_sources(&listing->arena, &query->values);
    listing->value_count = query->values.count;
    *out = listing;
    return error;
}

struct query_fault query_fault(const struct query *query) {
    return query->fault;
}

void query_close(struct query *query) {
    term_list *lists[] = {&query->where, &query->keys, &query->values, &query->sort, &query->sum};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        terms_free(lists[i]);
    VECTOR_EACH (candidate, &query->best)
        free(candidate->key.text);
    VECTOR_FREE(&query->best);
    interner_free(&query->groups);
    arena_free(&query->group_arena);
    buffer_free(&query->group_key);
    VECTOR_FREE(&query->listing.rows);
    arena_free(&query->listing.arena);
    free(query);
}
