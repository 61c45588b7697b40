/* The assertions of the gate, with a JNIEnv that does nothing. */
#include "agent/gate/gate.h"
#include "base/buffer.h"
#include "support/unit.h"

static struct buffer logged;

static void keep(const char *line, size_t length) {
    buffer_append(&logged, line, length);
}

static jboolean JNICALL has_no_exception(JNIEnv *env UNUSED) {
    return JNI_FALSE;
}

static jint JNICALL refuse_frame(JNIEnv *env UNUSED, jint capacity UNUSED) {
    return JNI_ERR;
}

static void change_requests(void) {
    GATE_ASSERT_LOCKED();
}

START_TEST(a_broken_rule_is_told_once_and_ends_nothing) {
    JNIEnv env = &(struct JNINativeInterface_){.ExceptionCheck = has_no_exception, .PushLocalFrame = refuse_frame};
    log_set_sink(keep);
    ck_assert(gate_lock(&env));
    change_requests();
    gate_unlock(&env);
    ck_assert_uint_eq(logged.length, 0);

    ck_assert(gate_enter(&env));
    change_requests();
    ck_assert(strstr(buffer_string(&logged), "internal error: change_requests was called without the gate locked"));
    logged.length = 0;
    change_requests();
    gate_leave();
    ck_assert_uint_eq(logged.length, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_broken_rule_is_told_once_and_ends_nothing);
}
