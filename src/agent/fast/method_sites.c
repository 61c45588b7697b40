#include "agent/fast/method_sites.h"

#include "agent/jvm/members.h"

static bool collect_entry(struct request *request, jmethodID method, struct bytecode code, wanted_sites *wanted) {
    uint8_t *ways_in = bytecode_ways_in(code);
    bool loops_to_start = ways_in[0];
    free(ways_in);
    VECTOR_PUSH(wanted, (struct wanted_site){method, 0, {.request = request, .role = SITE_ENTRY}});
    return !loops_to_start;
}

/* An exit by exception is no JDWP event, so the returns are all there is. */
static void collect_exits(struct request *request, jmethodID method, struct bytecode code, wanted_sites *wanted) {
    char letter = members_result_letter(method);
    BYTECODE_EACH(index, code) {
        if (bytecode_returns(code, index))
            VECTOR_PUSH(wanted, (struct wanted_site){method,
                                                     (jlocation)index,
                                                     {.request = request, .role = SITE_EXIT, .result_letter = letter}});
    }
}

bool method_sites_collect(struct request *request, struct class_info *class, bool must_be_exact, wanted_sites *wanted) {
    bool is_entry = request->kind == JDWP_EVENT_METHOD_ENTRY;
    jint count = 0;
    JVMTI_OWNED jmethodID *methods = NULL;
    /* Compiled code replaces some of the JDK's own methods with intrinsics, whatever breakpoints they have. */
    bool is_exact = !class->is_bootstrap && !class->may_run_old_code;
    if ((must_be_exact && !is_exact) || JVMTI(GetClassMethods, class->type, &count, &methods))
        return false;
    for (jint i = 0; i < count; i++) {
        JVMTI_OWNED struct bytecode code = members_bytecode(methods[i]);
        if (!code.size)
            is_exact &= !jvm_is_native(methods[i]);
        else if (is_entry)
            is_exact &= collect_entry(request, methods[i], code, wanted);
        else
            collect_exits(request, methods[i], code, wanted);
    }
    return is_exact || !must_be_exact;
}
