/* Completion drops its errors: the text is unfinished, and what cannot be looked up is just not offered. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/parse/lexer.h"

struct completer {
    struct expr_host *host;
    const char *typed_name;
    const char *scope; /* What a class's signature must start with: "Ljava/util/" or "Ljava/util/Map$". */
    VECTOR(struct expr_candidate) candidates;
};

static void offer(struct completer *completer, const char *name, size_t length, int kind) {
    size_t typed = strlen(completer->typed_name);
    if (length < typed || !length || strncmp(name, completer->typed_name, typed) != 0 || is_digit(*name))
        return;
    /* What the compiler made up has a $ in its name. */
    for (size_t i = 0; i < length; i++)
        if (!is_name_part(name[i]) || (name[i] == '$' && i >= typed))
            return;
    VECTOR_PUSH(&completer->candidates,
                (struct expr_candidate){arena_copy_text(&completer->host->arena, name, length), kind});
}

static void offer_name(struct completer *completer, const char *name, int kind) {
    offer(completer, name, strlen(name), kind);
}

static void offer_members(struct completer *completer, struct expr_class *class, bool only_static) {
    struct expr_host *host = completer->host;
    class_vector ancestors = {0};
    struct error *error = class_list_ancestors(host, class, &ancestors);
    for (size_t k = 0; k < ancestors.count && !error; k++) {
        const struct expr_class *each = ancestors.items[k];
        for (size_t i = 0; i < each->field_count; i++) {
            const char *name = each->fields[i].name;
            if (!only_static || each->fields[i].access & ACC_STATIC)
                offer_name(completer, name + (string_starts_with(name, "val$") ? 4 : 0), EXPR_CANDIDATE_FIELD);
        }
        error = ASK(host, describe, ancestors.items[k], EXPR_METHODS);
        for (size_t i = 0; !error && i < each->method_count; i++)
            if ((!only_static || each->methods[i].access & ACC_STATIC) &&
                member_is_accessible(&each->methods[i], host->frame.class))
                offer_name(completer, each->methods[i].name, EXPR_CANDIDATE_METHOD);
    }
    error_free(error);
    VECTOR_FREE(&ancestors);
}

static void offer_class(void *context, const char *signature) {
    struct completer *completer = context;
    if (!string_starts_with(signature, completer->scope))
        return;
    const char *name = signature + strlen(completer->scope);
    size_t length = strcspn(name, "/$;");
    offer(completer, name, length, name[length] == '/' ? EXPR_CANDIDATE_PACKAGE : EXPR_CANDIDATE_CLASS);
    /* Any loaded class can go by its simple name. */
    if (!completer->scope[1] && (name = path_last_part(name)) != signature + 1)
        offer(completer, name, strcspn(name, ";"), EXPR_CANDIDATE_CLASS);
}

static void offer_classes(struct completer *completer, const char *scope) {
    completer->scope = scope;
    error_free(ASK(completer->host, each_class, offer_class, completer));
}

static void offer_member_classes(struct completer *completer, const struct expr_class *class) {
    offer_classes(completer,
                  arena_printf(&completer->host->arena, "%.*s$", (int)strlen(class->signature) - 1, class->signature));
}

static void offer_scope(struct completer *completer) {
    static const char *const keywords[] = {"true", "false", "null", "new", "instanceof"};
    const struct expr_frame *frame = &completer->host->frame;
    for (size_t i = 0; i < frame->local_count; i++)
        offer_name(completer, frame->locals[i].name, EXPR_CANDIDATE_LOCAL);
    if (frame->has_this)
        offer_name(completer, "this", EXPR_CANDIDATE_KEYWORD);
    for (struct expr_class *scope = frame->class; scope;) {
        offer_members(completer, scope, !frame->has_this);
        if (*completer->typed_name)
            offer_member_classes(completer, scope);
        struct error *error = scope_find_enclosing(completer->host, scope, &scope);
        scope = error ? NULL : scope;
        error_free(error);
    }
    if (!*completer->typed_name)
        return;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        offer_name(completer, keywords[i], EXPR_CANDIDATE_KEYWORD);
    offer_classes(completer, "L");
}

/* Where it cannot be evaluated without running code, its static type still tells. */
static void offer_members_of_value(struct completer *completer, struct evaluation *evaluation,
                                   const struct node *node) {
    struct operand operand;
    struct expr_class *class = NULL;
    struct error *error = evaluate(evaluation, node, &operand);
    if (!error && !operand_is_primitive(&operand))
        error = value_class(completer->host, operand.value, &class);
    error_free(error);
    const char *type = class ? class->signature : static_type_of(evaluation, node);
    if (!class && type && *type == 'L')
        error_free(ASK(completer->host, find_class, type, completer->host->frame.class, &class));
    if (type && *type == '[')
        offer_name(completer, "length", EXPR_CANDIDATE_FIELD);
    else if (class)
        offer_members(completer, class, false);
}

static void offer_after_dot(struct completer *completer, const struct expr *expr) {
    struct evaluation evaluation = {.host = completer->host};
    struct expr_class *class;
    struct error *error = resolve_qualifier(&evaluation, expr->root, &class);
    if (error) {
        char *package = arena_printf(&completer->host->arena, "L%s/", expr->source);
        for (char *dot = package; (dot = strchr(dot, '.'));)
            *dot = '/';
        offer_classes(completer, package);
    } else if (class) {
        offer_members(completer, class, true);
        offer_member_classes(completer, class);
        offer_name(completer, "class", EXPR_CANDIDATE_KEYWORD);
    } else {
        offer_members_of_value(completer, &evaluation, expr->root);
    }
    error_free(error);
}

/* Where the operand that ends the text starts. SIZE_MAX if the text ends inside quotes. */
static size_t find_last_operand(const char *text, size_t length) {
    size_t starts[EXPR_NESTING_LIMIT] = {0};
    int depth = 0;
    char quote = 0;
    for (size_t i = 0; i < length; i++) {
        char character = text[i];
        if (quote && character == '\\')
            i++;
        else if (quote)
            quote = character == quote ? 0 : quote;
        else if (character == '"' || character == '\'')
            quote = character;
        else if (strchr("([{", character) && depth + 1 < EXPR_NESTING_LIMIT)
            starts[++depth] = i + 1;
        else if (strchr(")]}", character) && depth)
            depth--;
        else if (!is_name_part(character) && character != '.' && character != '@')
            starts[depth] = i + 1;
    }
    return quote ? SIZE_MAX : starts[depth];
}

/* In `(Foo) bar.` the operand is bar, so a start that does not parse is tried again after its bracket. */
static void offer_after(struct completer *completer, const char *operand) {
    for (int tries = 0; operand && tries < 2; tries++) {
        struct expr *expr;
        error_free(expr_parse(operand, &expr, NULL));
        bool is_parsed = expr && (expr->root->kind != NODE_CAST || string_ends_with(operand, ")"));
        if (is_parsed)
            offer_after_dot(completer, expr);
        expr_free(expr);
        operand = is_parsed ? NULL : strchr(operand, ')');
        operand = operand ? operand + 1 : NULL;
    }
}

static int compare_candidates(const void *left, const void *right) {
    const struct expr_candidate *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->kind, b->kind);
}

struct expr_completion expr_complete(struct expr_host *host, const char *prefix) {
    struct expr_completion completion = {.start = strlen(prefix)};
    while (completion.start && is_name_part(prefix[completion.start - 1]))
        completion.start--;
    size_t operand = find_last_operand(prefix, completion.start);
    if (operand == SIZE_MAX || is_digit(prefix[completion.start]))
        return completion;

    const struct expr_host_ops *ops = host->ops;
    struct expr_host_ops read_only = *ops;
    read_only.write_local = NULL;
    read_only.write_field = NULL;
    read_only.write_elements = NULL;
    read_only.new_string = NULL;
    read_only.new_array = NULL;
    read_only.invoke = NULL;
    host->ops = &read_only;
    struct completer completer = {.host = host, .typed_name = prefix + completion.start};
    if (completion.start && prefix[completion.start - 1] == '.')
        offer_after(&completer, arena_copy_text(&host->arena, prefix + operand, completion.start - 1 - operand));
    else
        offer_scope(&completer);
    host->ops = ops;

    VECTOR_SORT(&completer.candidates, compare_candidates);
    completion.candidates = arena_allocate(&host->arena, completer.candidates.count, sizeof *completion.candidates);
    VECTOR_EACH (candidate, &completer.candidates)
        if (!completion.count || !string_equals(completion.candidates[completion.count - 1].name, candidate->name))
            completion.candidates[completion.count++] = *candidate;
    VECTOR_FREE(&completer.candidates);
    return completion;
}
