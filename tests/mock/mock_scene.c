/* Setting the mock up. */
#include "expr/types/arithmetic.h"
#include "mock/mock.h"

#include <stdio.h>

void mock_open(struct mock *mock) {
    *mock = (struct mock){.host.ops = &mock_ops};
    mock_define_classes(mock);
    struct expr_class *point = mock_class(mock, "Lshapes/Point;");
    mock->host.frame = (struct expr_frame){.class = point, .locals = mock->locals, .has_this = true};
    mock->receiver = object_value(mock_allocate(mock, point, 0));
}

void mock_close(struct mock *mock) {
    arena_free(&mock->host.arena);
    arena_free(&mock->arena);
    map_free(&mock->shared);
    map_free(&mock->fetched);
    VECTOR_FREE(&mock->requested);
    VECTOR_FREE(&mock->classes);
    VECTOR_FREE(&mock->objects);
}

static void insist(const char *source, const struct error *error) {
    if (error) {
        fprintf(stderr, "%s: %s\n", source, error->message);
        abort();
    }
}

struct expr_value mock_run(struct mock *mock, const char *source) {
    struct expr_value value;
    insist(source, expr_run(&mock->host, source, &value, NULL));
    return value;
}

void mock_declare(struct mock *mock, const char *signature, const char *name, const char *source) {
    size_t slot = mock->host.frame.local_count++;
    struct expr_value value;
    mock->locals[slot] = (struct expr_local){arena_printf(&mock->arena, "%s", name),
                                             arena_printf(&mock->arena, "%s", signature), .slot = slot};
    struct expr_place place = expr_local_place(&mock->locals[slot]);
    insist(source, expr_assign(&mock->host, &place, source, &value, NULL));
}

void mock_declare_samples(struct mock *mock) {
    static const char *const samples[][4] = {
        {"I", "i", "7", "0"},
        {STRING_SIGNATURE, "text", "\"hello\"", "0"},
        {"Lshapes/Point;", "point", "new Point(1, 2)", "point.label = text"},
        {"[I", "numbers", "new int[] {1, 2, 3}", "0"},
        {"Ljava/util/ArrayList;", "list", "new ArrayList()",
         "list.size = (list.elementData = new Object[] {1, text, point, null}).length - 1"},
        {"Ljava/util/HashMap;", "map", "new HashMap()",
         "map.size = (map.table = new Object[] {new HashMap.Node(text, 1), null, new HashMap.Node(2L, list)}).length - "
         "1"},
        {"Ljava/util/TreeMap;", "tree", "new TreeMap()",
         "((tree.root = new TreeMap.Entry(2, 'b')).left = new TreeMap.Entry(1, 'a')) != null && (tree.size = 2) > 0"},
        {"Ljava/util/LinkedList;", "chain", "new LinkedList()",
         "(chain.first = new LinkedList.Node(1, new LinkedList.Node(2, null))) != null && (chain.size = 2) > 0"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        mock_declare(mock, samples[i][0], samples[i][1], samples[i][2]);
        mock_run(mock, samples[i][3]);
    }
}
