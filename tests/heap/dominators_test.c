#include "analysis/heap/dominators.h"
#include "analysis/heap/spanning_tree.h"
#include "base/macros.h"
#include "support/unit.h"

#include <stdbool.h>
#include <string.h>

enum {
    MOST_NODES = 40
};

struct graph {
    uint32_t size;
    bool has_edge[MOST_NODES][MOST_NODES];
    uint32_t number_of[MOST_NODES], vertex_of[MOST_NODES];
};

static void search_from(struct graph *graph, struct dominator_search *search, uint32_t vertex) {
    for (uint32_t next = 1; next < graph->size; next++) {
        if (graph->has_edge[vertex][next] && graph->number_of[next]) {
            dominators_add_edge(search, graph->number_of[vertex], graph->number_of[next]);
        } else if (graph->has_edge[vertex][next]) {
            graph->number_of[next] = dominators_add_node(search, graph->number_of[vertex]);
            graph->vertex_of[graph->number_of[next]] = next;
            search_from(graph, search, next);
        }
    }
}

static void reach_without(const struct graph *graph, uint32_t vertex, uint32_t removed, bool *is_reached) {
    is_reached[vertex] = true;
    for (uint32_t next = 1; next < graph->size; next++) {
        if (graph->has_edge[vertex][next] && next != removed && !is_reached[next])
            reach_without(graph, next, removed, is_reached);
    }
}

/* By the definition: the last node in search order without which this one cannot be reached. */
static uint32_t dominator_by_removal(const struct graph *graph, uint32_t node) {
    for (uint32_t candidate = node - 1; candidate > 0; candidate--) {
        bool is_reached[MOST_NODES] = {0};
        reach_without(graph, 0, graph->vertex_of[candidate], is_reached);
        if (!is_reached[graph->vertex_of[node]])
            return candidate;
    }
    return 0;
}

START_TEST(agrees_with_the_definition_on_random_graphs) {
    uint64_t seed = 7;
    for (int round = 0; round < 1500; round++) {
        struct graph graph = {.size = 2 + next_random(&seed) % (MOST_NODES - 1)};
        graph.has_edge[0][1] = true;
        for (uint64_t edges = graph.size * (2 + next_random(&seed) % 5) / 2; edges; edges--) {
            uint32_t from = next_random(&seed) % graph.size;
            graph.has_edge[from][next_random(&seed) % graph.size] = true;
        }
        struct dominator_search search;
        dominators_begin(&search, graph.size);
        search_from(&graph, &search, 0);
        uint32_t *dominator = dominators_finish(&search);
        for (uint32_t node = 1; node < search.count; node++) {
            if (dominator[node] != dominator_by_removal(&graph, node))
                ck_abort_msg("round %d, node %u", round, node);
        }
        free(dominator);
    }
}
END_TEST

static uint32_t first_root_to_reach(const struct graph *graph, uint32_t node) {
    bool is_reached[MOST_NODES] = {0};
    uint32_t root = 0;
    while (!is_reached[node])
        reach_without(graph, ++root, 0, is_reached);
    return root;
}

static struct spanning_tree random_spanning_tree(struct graph *graph, uint64_t *seed) {
    struct spanning_tree tree = {.count = graph->size,
                                 .root_count = 1 + next_random(seed) % 3,
                                 .parent = memory_allocate(graph->size, sizeof(uint32_t)),
                                 .further_count = next_random(seed) % graph->size,
                                 .further_from = memory_allocate(graph->size, sizeof(uint32_t)),
                                 .further_to = memory_allocate(graph->size, sizeof(uint32_t))};
    for (uint32_t node = 1; node < tree.count; node++) {
        uint32_t reach = next_random(seed) % 2 ? MIN_OF(node - 1, 3) : node - 1;
        tree.parent[node] = node <= tree.root_count ? 0 : node - 1 - next_random(seed) % reach;
        graph->has_edge[tree.parent[node]][node] = true;
        graph->vertex_of[node] = node;
    }
    for (size_t i = 0; i < tree.further_count; i++) {
        tree.further_from[i] = 1 + next_random(seed) % (tree.count - 1);
        tree.further_to[i] = tree.root_count + 1 + next_random(seed) % (tree.count - 1 - tree.root_count);
        if (next_random(seed) % 2 && tree.parent[tree.further_from[i]] > tree.root_count)
            tree.further_to[i] = tree.parent[tree.further_from[i]];
        graph->has_edge[tree.further_from[i]][tree.further_to[i]] = true;
    }
    return tree;
}

START_TEST(any_spanning_tree_gives_the_dominators_and_the_first_roots) {
    uint64_t seed = 11;
    for (int round = 0; round < 1500; round++) {
        struct graph graph = {.size = 5 + next_random(&seed) % (MOST_NODES - 4)};
        struct spanning_tree tree = random_spanning_tree(&graph, &seed);
        shared_node_list shared = {0};
        spanning_tree_dominate(&tree, memory_allocate(tree.count, sizeof(uint32_t)), &shared);
        size_t tops = 0;
        for (uint32_t node = 1; node < tree.count; node++) {
            if (tree.parent[node] != dominator_by_removal(&graph, node))
                ck_abort_msg("round %d, node %u", round, node);
            tops += !tree.parent[node];
        }
        ck_assert_uint_eq(tops, tree.root_count + shared.count);
        VECTOR_EACH (each, &shared)
            ck_assert_uint_eq(each->root, first_root_to_reach(&graph, each->node));
        VECTOR_FREE(&shared);
        free(tree.parent);
    }
}
END_TEST

/* A list of a million nodes, whose last one points to a million more that an early one points to as well. */
START_TEST(a_long_list_needs_no_deep_recursion_or_long_climbs) {
    enum {
        LENGTH = 1000000
    };
    struct dominator_search search;
    dominators_begin(&search, 2 * LENGTH + 1);
    for (uint32_t node = 0; node < LENGTH; node++)
        dominators_add_node(&search, node);
    for (uint32_t i = 0; i < LENGTH; i++)
        dominators_add_edge(&search, 5, dominators_add_node(&search, LENGTH));
    dominators_add_edge(&search, 2 * LENGTH, 9);
    uint32_t *dominator = dominators_finish(&search);
    ck_assert_uint_eq(dominator[LENGTH], LENGTH - 1);
    ck_assert_uint_eq(dominator[2 * LENGTH], 5);
    ck_assert_uint_eq(dominator[9], 5);
    free(dominator);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, agrees_with_the_definition_on_random_graphs);
    tcase_add_test(tests, any_spanning_tree_gives_the_dominators_and_the_first_roots);
    tcase_add_test(tests, a_long_list_needs_no_deep_recursion_or_long_climbs);
}
