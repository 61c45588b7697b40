#include "mock/mock.h"
#include "support/unit.h"

static struct mock mock;
static struct expr_host_ops deferring_ops;
static struct buffer text;

static void set_up(void) {
    mock_open(&mock);
    mock_declare_samples(&mock);
}

static void tear_down(void) {
    mock_close(&mock);
    buffer_free(&text);
}

static const char *printed(const char *source, struct expr_limits limits) {
    text.length = 0;
    expr_print(&mock.host, mock_run(&mock, source), limits, &text);
    return buffer_string(&text);
}

static const struct {
    const char *source;
    struct expr_limits limits;
    const char *text;
} bounds[] = {
    {"map", {0, 9, 9, 99, 0, 0}, "HashMap (size 2)"},
    {"map", {1, 9, 9, 99, 0, 0}, "HashMap (size 2) {\"hello\"=1, 2=ArrayList (size 3)}"},
    {"list", {1, 2, 3, 99, 0, 0}, "ArrayList (size 3) [1, \"hel\"... (length 5), ...]"},
    {"text + \"😀\"", {1, 1, 5, 99, 0, 0}, "\"hello\"... (length 7)"},
    {"new int[1000]", {1, 999, 9, 20, 0, 0}, "int[1000] {0, 0, 0, 0, 0, ...}"},
    {"point", {1, 2, 9, 99, 0, 0}, "Point {x=1, y=2, ...}"},
    {"point.next = point", {9, 9, 9, 99, 0, 0}, "Point {x=1, y=2, label=\"hello\", next=Point}"},
    {"new Object[] {new int[12], numbers}",
     {2, 99, 9, 999, 30, 0},
     "Object[2] {\n  int[12] {\n    0, 0, 0, 0, 0, 0, 0, 0, 0,\n    0, 0, 0\n  },\n  int[3] {1, 2, 3}\n}"},
};

START_TEST(keeps_within_its_limits) {
    ck_assert_str_eq(printed(bounds[_i].source, bounds[_i].limits), bounds[_i].text);
}
END_TEST

static const char *const type_names[][3] = {
    {"[[I", "int[][]", "int[][]"},
    {"[La/b/C$D;", "a.b.C$D[]", "C$D[]"},
    {"La/C$$Lambda$1/123;", "a.C$$Lambda$1/123", "C$$Lambda$1/123"},
    {"La/C$$Lambda.0x07f;", "a.C$$Lambda/0x07f", "C$$Lambda/0x07f"},
};

START_TEST(names_types_as_java_does) {
    for (int with_package = 0; with_package < 2; with_package++) {
        text.length = 0;
        expr_add_type_name(&text, type_names[_i][0], with_package);
        ck_assert_str_eq(buffer_string(&text), type_names[_i][2 - with_package]);
    }
}
END_TEST

static const char *const damages[][3] = {
    {"chain.size = 3", "chain",
     "LinkedList (size 3) [1, 2, <it has fewer entries than its size says: a thread was changing it>]"},
    {"map.size = 0", "map",
     "HashMap (size 0) {\"hello\"=1, 2=ArrayList (size 3) [1, \"hello\", Point {x=1, y=2, label=\"hello\", "
     "next=null}], "
     "<it has more entries than its size says: a thread was changing it>}"},
    {"list.size = -1", "list", "ArrayList <its size is negative>"},
    {"tree.root.left.left = tree.root", "tree", "TreeMap (size 2) {<its nodes form a loop>}"},
};

START_TEST(says_what_is_wrong_with_a_collection) {
    mock_run(&mock, damages[_i][0]);
    ck_assert(!expr_print(&mock.host, mock_run(&mock, damages[_i][1]), EXPR_IN_FULL, &text));
    ck_assert_str_eq(buffer_string(&text), damages[_i][2]);
}
END_TEST

START_TEST(follows_a_concurrent_map_into_its_next_table) {
    mock_declare(&mock, "Ljava/lang/Object;", "moved", "new ConcurrentHashMap.Node(null, null)");
    mock_declare(&mock, "Ljava/lang/Object;", "growing", "new ConcurrentHashMap()");
    mock_run(&mock, "moved.hash = -1");
    mock_run(&mock, "moved.nextTable = new Object[] {null, new ConcurrentHashMap.Node(1, 'a'), null, "
                    "new ConcurrentHashMap.Node(3, 'c')}");
    mock_run(&mock, "growing.table = new Object[] {new ConcurrentHashMap.Node(0, 'z'), moved}");
    mock_run(&mock, "growing.baseCount = 1");
    mock_run(&mock, "growing.counterCells = new Object[] {null, 2L}");
    ck_assert_str_eq(printed("growing", EXPR_IN_FULL), "ConcurrentHashMap (size 3) {0='z', 1='a', 3='c'}");
}
END_TEST

static void start_deferring(void) {
    deferring_ops = mock_ops;
    deferring_ops.await_deferred = mock_await_deferred;
    mock.host.ops = &deferring_ops;
}

START_TEST(round_trips_follow_depth_and_not_size) {
    struct expr_value maps[20];
    struct expr_summary summaries[COUNT_OF(maps)];
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        maps[i] = mock_run(&mock, "map = new HashMap()");
        mock_run(&mock, "map.table = new Object[map.size = 8]");
        for (int k = 0; k < 8; k++)
            mock_run(&mock, arena_printf(&mock.arena, "map.table[%d] = new HashMap.Node(i++, text + i)", k));
    }
    start_deferring();
    expr_summarize(&mock.host, maps, COUNT_OF(maps), EXPR_IN_BRIEF, summaries);
    /* The map's class and fields, the table's length and slots, the nodes, and their values' classes and contents. */
    ck_assert_uint_eq(mock.round_trips, 7);
    ck_assert_ptr_nonnull(strstr(summaries[0].text, "HashMap (size 8) {7=\"hello8\", 8=\"hello9\", "));
    ck_assert(summaries[19].indexed == 8 && !summaries[19].is_damaged);
}
END_TEST

START_TEST(stops_at_the_limit_of_round_trips) {
    struct expr_limits limits = EXPR_IN_BRIEF;
    limits.round_trips = 2;
    start_deferring();
    ck_assert_str_eq(printed("list", limits), "ArrayList (size 3) [...]");
    ck_assert_uint_eq(mock.round_trips, 2);
}
END_TEST

static struct expr_children page(const char *source, int64_t first, int64_t count) {
    struct expr_children children;
    ck_assert_ptr_null(expr_indexed_children(&mock.host, mock_run(&mock, source), first, count, &children));
    return children;
}

static void assign(const struct expr_child *child, const char *source) {
    struct expr_value value;
    ck_assert_ptr_null(expr_assign(&mock.host, &child->place, source, &value, NULL));
}

static const char *const pages[][5] = {
    {"numbers", "[1]", "[1]", "'a'", "int[3] {1, 97, 3}"},
    {"list", "[1]", ".get(1)", "1.5", "ArrayList (size 3) [1, 1.5, Point]"},
    {"chain", "[1]", ".get(1)", "text", "LinkedList (size 2) [1, \"hello\"]"},
    {"map", "2", ".get(2L)", "null", "HashMap (size 2) {\"hello\"=1, 2=null}"},
    {"tree", "2", ".get(2)", "true", "TreeMap (size 2) {1='a', 2=true}"},
};

START_TEST(pages_children_that_can_be_assigned) {
    start_deferring();
    struct expr_children children = page(pages[_i][0], 1, 1);
    ck_assert_uint_eq(children.count, 1);
    ck_assert_str_eq(children.items->name, pages[_i][1]);
    ck_assert_str_eq(children.items->accessor, pages[_i][2]);
    assign(children.items, pages[_i][3]);
    ck_assert_str_eq(printed(pages[_i][0], EXPR_IN_BRIEF), pages[_i][4]);
    ck_assert_uint_eq(page(pages[_i][0], 3, 100).count, 0);
}
END_TEST

START_TEST(offers_no_get_that_would_reorder_a_map) {
    mock_declare(&mock, "Ljava/lang/Object;", "recent", "new LinkedHashMap()");
    mock_run(&mock, "(recent.head = new LinkedHashMap$Entry(1, 2)) != null && (recent.size = 1) > 0");
    ck_assert_str_eq(page("recent", 0, 1).items->accessor, ".get(1)");
    mock_run(&mock, "recent.accessOrder = true");
    ck_assert_ptr_null(page("recent", 0, 1).items->accessor);
}
END_TEST

START_TEST(lists_fields_but_will_not_assign_into_a_set) {
    struct expr_children children;
    ck_assert_ptr_null(expr_named_children(&mock.host, mock_run(&mock, "point"), &children));
    ck_assert_uint_eq(children.count, 4);
    ck_assert_str_eq(children.items[1].accessor, ".y");
    assign(&children.items[1], "i");
    ck_assert_str_eq(printed("point.y", EXPR_IN_BRIEF), "7");

    mock_declare(&mock, "Ljava/util/HashSet;", "set", "new HashSet()");
    mock_run(&mock, "set.map = map");
    ck_assert_int_eq(page("set", 0, 2).items[1].place.kind, EXPR_NOWHERE);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, keeps_within_its_limits, 0, COUNT_OF(bounds));
    tcase_add_loop_test(tests, names_types_as_java_does, 0, COUNT_OF(type_names));
    tcase_add_loop_test(tests, says_what_is_wrong_with_a_collection, 0, COUNT_OF(damages));
    tcase_add_test(tests, follows_a_concurrent_map_into_its_next_table);
    tcase_add_test(tests, round_trips_follow_depth_and_not_size);
    tcase_add_test(tests, stops_at_the_limit_of_round_trips);
    tcase_add_loop_test(tests, pages_children_that_can_be_assigned, 0, COUNT_OF(pages));
    tcase_add_test(tests, offers_no_get_that_would_reorder_a_map);
    tcase_add_test(tests, lists_fields_but_will_not_assign_into_a_set);
}
