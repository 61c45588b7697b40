/* What the user should know of a result. An expression that is evaluated at every hit says each thing once. */
#include "expr/eval/evaluation.h"

#include <stdatomic.h>

bool node_takes_remark(const struct node *node) {
    return !node->has_remarked && !atomic_exchange(&((struct node *)node)->has_remarked, true);
}

void host_remark(struct expr_host *host, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (!host->remark)
        host->remark = arena_printf(&host->arena, "%s", buffer_string(&text));
    else if (!strstr(host->remark, buffer_string(&text)))
        host->remark = arena_printf(&host->arena, "%s. Also, %s", host->remark, buffer_string(&text));
    buffer_free(&text);
}

bool expr_is_new_failure(const struct expr *expr, const struct error *error) {
    unsigned bit = 1U << error->kind;
    return !(expr->failures & bit) && !(atomic_fetch_or(&((struct expr *)expr)->failures, bit) & bit);
}
