#include "mock/mock.h"
#include "support/unit.h"

static struct mock mock;
static struct expr_host_ops changed_ops;
static struct buffer text;

static void set_up(void) {
    mock_open(&mock);
    mock_declare_samples(&mock);
}

static void tear_down(void) {
    mock_close(&mock);
    buffer_free(&text);
}

static void make_read_only(void) {
    changed_ops = mock_ops;
    changed_ops.invoke = NULL;
    changed_ops.write_field = NULL;
    changed_ops.new_string = NULL;
    changed_ops.new_array = NULL;
    mock.host.ops = &changed_ops;
}

/* The value as it prints, or "COLUMN: MESSAGE". */
static const char *outcome(const char *source) {
    struct expr_value value;
    size_t column = 0;
    struct error *error = expr_run(&mock.host, source, &value, &column);
    text.length = 0;
    if (error)
        buffer_printf(&text, "%zu: %s", column, error->message);
    else
        expr_print(&mock.host, value, EXPR_IN_FULL, &text);
    error_free(error);
    return buffer_string(&text);
}

static const char *const refusals[][2] = {
    {"", "1: expected an operand, but the expression ends"},
    {"1 +", "4: expected an operand, but the expression ends"},
    {"(i + 1", "7: expected ')', but the expression ends"},
    {"i i", "3: expected an operator or the end before 'i'"},
    {"\"é😀\" + #", "8: this character has no meaning in Java"},
    {"1 + \"open", "5: this \" is not closed"},
    {"\"a\\qb\"", "3: Java has no such escape; write \\\\ for a backslash"},
    {"'ab'", "1: a char holds one UTF-16 unit; a string takes double quotes"},
    {"i + 2147483648", "5: this number is too large for an int; put L after a long"},
    {"-(2147483648)", "3: this number is too large for an int; put L after a long"},
    {"9223372036854775808L", "1: this number is too large for a long"},
    {"0x7ff0000010", "1: this number is too large for an int; put L after a long, or @ before an object's address"},
    {"1e39f", "1: this number is too large for a float"},
    {"1e-400", "1: this number is too small for a double"},
    {"1_", "1: this number is malformed"},
    {"0x1.8", "1: this number is malformed"},
    {"089", "1: a number that starts with 0 is octal, and has no digit 8"},
    {"1 + switch (i) {}", "5: switch is not supported"},
    {"sum(x -> { try {} })", "12: try is not supported"},
    {"sum(x -> { for (int i = 0, 1;;); })", "28: expected only a variable's name after the comma"},
    {"null instanceof Point(int x)", "22: record patterns are not supported; name the record and call its accessors"},
    {"new Point() {}", "13: anonymous classes are not supported"},
    {"i + 1 = 2", "7: only a variable, a field or an array's element can be assigned to"},
    {"1 + nothing", "5: no variable is named nothing in shapes.Point"},
    {"nothing.size", "1: no variable is named nothing in shapes.Point"},
    {"a.b.Missing.x", "5: no class a.b.Missing is loaded or can be loaded; try its full name"},
    {"(Twin) null", "2: several classes are named Twin; write one in full: other.Twin, third.Twin"},
    {"point.z", "7: shapes.Point has no field z"},
    {"point.next.x", "7: next is null"},
    {"Point.x", "7: x is not static, so it needs an object of shapes.Point"},
    {"i.x", "3: int has no fields"},
    {"numbers[i]", "9: index 7 is out of bounds for length 3"},
    {"numbers[1L]", "9: cannot convert long to int without a cast"},
    {"list[0]", "5: java.util.ArrayList is not an array; use get()"},
    {"i / (i - 7)", "3: division by zero"},
    {"i + true", "3: + does not take int and boolean"},
    {"!i", "1: ! does not take int"},
    {"i > 0 && text", "10: expected a boolean, not java.lang.String"},
    {"(i = 1) ? 1 : 2", "4: expected a boolean, not int"},
    {"1 + (i > 0 ? 1 : nothing)", "18: the type of this branch decides that of ? :, and is not known; cast it"},
    {"new other.Boolean() instanceof Boolean",
     "32: several classes are named Boolean; write one in full: java.lang.Boolean, other.Boolean"},
    {"(Point) text", "1: cannot cast java.lang.String to shapes.Point"},
    {"(int) (Object) 1L", "1: cannot cast java.lang.Long to int"},
    {"text = 1", "6: cannot convert int to java.lang.String"},
    {"((Object[]) new String[1])[0] = point", "31: cannot convert shapes.Point to java.lang.String"},
    {"LIMIT = 1", "7: LIMIT is final, and compiled code may rely on that"},
    {"numbers.length++", "15: length cannot be assigned to"},
    {"text++", "5: ++ does not take a string"},
    {"1 + reset()", "5: reset() returns nothing"},
    {"1 + fail()", "5: fail() threw Throwable: \"it broke\""},
    {"pick(1, 1)", "1: pick is ambiguous here; cast the arguments to one of (int, long), (long, int)"},
    {"join(1)", "1: join does not take (int); it takes (String, Object...)"},
    {"point.missing()", "7: shapes.Point has no method missing"},
    {"Point.reset()", "7: reset() is not static, so it needs an object"},
    {"text.charAt(5)", "6: index 5 is out of bounds for a string of length 5"},
    {"new int[-i]", "9: an array cannot have -7 elements"},
    {"new int[1000][1000][1]", "1: this would make more than 10000 inner arrays"},
    {"new int[] {{1}}", "12: the array has fewer dimensions than these braces"},
};

START_TEST(errors_point_at_their_column) {
    ck_assert_str_eq(outcome(refusals[_i][0]), refusals[_i][1]);
}
END_TEST

static const char *const without_running[][2] = {
    {"text.equals(\"hello\") && text.contains(\"ll\") && !text.endsWith(\"long hello\")", "true"},
    {"text.substring(1, 3) + text.hashCode()", "\"el99162322\""},
    {"map.get(\"hello\") + map.size()", "3"},
    {"map.get(2L).get(2).label", "\"hello\""},
    {"map.get(2)", "null"},
    {"\"bound\" instanceof String s ? s : text", "\"bound\""},
    {"list.contains(1) && !list.contains(1L) && tree.containsKey(1)", "true"},
    {"list.contains(point)", "true"},
    {"list.get(3)", "6: index 3 is out of bounds for size 3"},
    {"text == \"other\"", "false"},
    {"text == \"hello\"", "6: cannot tell here whether the string is the interned one; use equals()"},
    {"list.contains(this)", "6: cannot call equals() or a comparator for this key: nothing runs or changes here, "
                            "so read fields instead"},
    {"i = 1", "3: cannot assign: nothing runs or changes here, so read fields instead"},
    {"\"\" + point", "4: cannot call toString(): nothing runs or changes here, so read fields instead"},
};

START_TEST(a_read_only_host_answers_what_it_can_be_sure_of) {
    make_read_only();
    ck_assert_str_eq(outcome(without_running[_i][0]), without_running[_i][1]);
}
END_TEST

START_TEST(a_key_is_found_beyond_a_size_that_is_too_small) {
    mock_run(&mock, "map.size = 1");
    make_read_only();
    ck_assert_str_eq(outcome("map.containsKey(2L)"), "true");
    ck_assert_str_eq(outcome("map.get(3)"), "5: it has more entries than its size says: a thread was changing it");
}
END_TEST

static const char *repeated(const char *before, int count, const char *middle, const char *after) {
    struct buffer source = {0};
    for (int i = 0; i < count; i++)
        buffer_add_string(&source, before);
    buffer_add_string(&source, middle);
    for (int i = 0; i < count; i++)
        buffer_add_string(&source, after);
    const char *result = outcome(buffer_string(&source));
    buffer_free(&source);
    return result;
}

static const char *const nestings[][3] = {
    {"(", "i", ")"}, {"- ", "i", ""}, {"", "i", "+i"}, {"i=", "1", ""}, {"", "this", ".next"}, {"x>0?1:", "2", ""},
};

START_TEST(nesting_is_limited) {
    const char *const *shape = nestings[_i];
    mock_run(&mock, "next = this");
    ck_assert_ptr_null(strstr(repeated(shape[0], EXPR_NESTING_LIMIT - 2, shape[1], shape[2]), ": "));
    ck_assert_ptr_nonnull(strstr(repeated(shape[0], EXPR_NESTING_LIMIT, shape[1], shape[2]), "nests more than 64"));
    ck_assert_ptr_nonnull(strstr(repeated(shape[0], 20000, shape[1], shape[2]), "longer than 16384 bytes"));
}
END_TEST

START_TEST(a_simple_condition_allocates_nothing) {
    struct expr *expr;
    bool holds = false;
    ck_assert_ptr_null(expr_parse("i % 2 == 1 && point.x < numbers[1] && Point.count == 0", &expr, NULL));
    expr_pin(expr);
    arena_free(&mock.host.arena);
    ck_assert_ptr_null(expr_test(&mock.host, expr, &holds, NULL));
    ck_assert(holds && !mock.host.arena.blocks);

    changed_ops = mock_ops;
    changed_ops.find_class = NULL;
    mock.host.ops = &changed_ops;
    ck_assert_ptr_null(expr_test(&mock.host, expr, &holds, NULL));
    expr_free(expr);
}
END_TEST

START_TEST(a_condition_does_not_assign_by_mistake) {
    struct expr *expr;
    bool holds;
    size_t column = 0;
    ck_assert_ptr_null(expr_parse("i > 0 && (i = 5)", &expr, NULL));
    error_free(expr_test(&mock.host, expr, &holds, &column));
    expr_free(expr);
    ck_assert_uint_eq(column, 13);
    ck_assert_str_eq(outcome("i"), "7");
}
END_TEST

START_TEST(outer_instances_are_followed_by_their_types) {
    mock_run(&mock, "x = 42");
    mock.receiver = mock_run(&mock, "this.new Part$Step()");
    mock.host.frame.class = mock_class(&mock, "Lshapes/Point$Part$Step;");
    ck_assert_str_eq(outcome("x"), "42");
    ck_assert_str_eq(outcome("seed"), "1: this object keeps no reference to an enclosing shapes.Point$Part");
}
END_TEST

START_TEST(an_absent_value_is_never_computed_with) {
    mock.local_values[0] = (struct expr_value){.kind = EXPR_ABSENT, .text = "optimized out"};
    ck_assert_str_eq(outcome("i"), "<optimized out>");
    ck_assert_str_eq(outcome("1 + i"), "5: i is optimized out");
    ck_assert_str_eq(outcome("i++"), "2: its value is optimized out");
}
END_TEST

static const char *const completions[][2] = {
    {"1 + nu", "4 null numbers"},
    {"point.l", "6 label"},
    {"sum(i, point.next.ne", "18 next"},
    {"(long) numbers.", "15 length"},
    {"((Point) null).x", "15 x"},
    {"list.get(2).la", "12 label"},
    {"Point.", "6 LIMIT Part class count join pick sum"},
    {"java.m", "5 math"},
    {"java.math.BigD", "10 BigDecimal"},
    {"Hash", "0 HashMap HashSet"},
    {"fail().", "7"},
    {"(i = 1).", "8"},
    {"\"poi", "1"},
};

START_TEST(completes_without_running_anything) {
    size_t invocations = mock.invocations;
    struct expr_completion completion = expr_complete(&mock.host, completions[_i][0]);
    buffer_printf(&text, "%zu", completion.start);
    for (size_t i = 0; i < completion.count; i++)
        buffer_printf(&text, " %s", completion.candidates[i].name);
    ck_assert_str_eq(buffer_string(&text), completions[_i][1]);
    ck_assert_uint_eq(mock.invocations, invocations);
    ck_assert_str_eq(outcome("i"), "7");
}
END_TEST

static const char *const messages[][2] = {
    {"i is {i}, \\{not\\} {\"}\" + new int[] {1}[0]}", "[i is ](i)[, {not} ](\"}\" + new int[] {1}[0])"},
    {"é {i +}", "7: expected an operand, but the expression ends"},
    {"a {i", "3: this { is not closed; write \\{ for a plain one"},
};

START_TEST(splits_messages) {
    struct expr_message message;
    size_t column = 0;
    struct error *error = expr_split_message(messages[_i][0], &mock.arena, &message, &column);
    if (error)
        buffer_printf(&text, "%zu: %s", column, error->message);
    for (size_t i = 0; i < message.count; i++)
        buffer_printf(&text, message.parts[i].is_expression ? "(%s)" : "[%s]", message.parts[i].text);
    error_free(error);
    ck_assert_str_eq(buffer_string(&text), messages[_i][1]);
}
END_TEST

START_TEST(the_caret_allows_for_escapes) {
    expr_add_caret(&text, "\"é\x1b\" + x", 8, 2);
    ck_assert_str_eq(buffer_string(&text), "  \"é\\u001b\" + x\n              ^\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, errors_point_at_their_column, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, a_read_only_host_answers_what_it_can_be_sure_of, 0, COUNT_OF(without_running));
    tcase_add_test(tests, a_key_is_found_beyond_a_size_that_is_too_small);
    tcase_add_loop_test(tests, nesting_is_limited, 0, COUNT_OF(nestings));
    tcase_add_test(tests, a_simple_condition_allocates_nothing);
    tcase_add_test(tests, a_condition_does_not_assign_by_mistake);
    tcase_add_test(tests, outer_instances_are_followed_by_their_types);
    tcase_add_test(tests, an_absent_value_is_never_computed_with);
    tcase_add_loop_test(tests, completes_without_running_anything, 0, COUNT_OF(completions));
    tcase_add_loop_test(tests, splits_messages, 0, COUNT_OF(messages));
    tcase_add_test(tests, the_caret_allows_for_escapes);
}
