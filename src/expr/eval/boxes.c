/* Kotlin, Scala and Groovy keep a variable that a lambda may assign to in a box. Its name means what is in that. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"

const char *box_name_of_contents(const char *signature) {
    if (string_equals(signature, "Lgroovy/lang/Reference;"))
        return "value";
    if (!string_ends_with(signature, "Ref;"))
        return NULL;
    if (string_starts_with(signature, "Lkotlin/jvm/internal/Ref$"))
        return "element";
    return string_starts_with(signature, "Lscala/runtime/") ? "elem" : NULL;
}

struct error *box_find_contents(struct expr_host *host, const char *signature, const struct expr_member **out) {
    const char *name = box_name_of_contents(signature);
    struct expr_class *class = NULL;
    *out = NULL;
    if (name)
        TRY(ASK(host, find_class, signature, host->frame.class, &class));
    return class ? class_find_field(host, class, name, out) : NULL;
}

struct error *expr_open_box(struct expr_host *host, struct expr_place *place) {
    const struct expr_member *field;
    struct expr_value box = {0};
    TRY(box_find_contents(host, place->signature, &field));
    if (field)
        TRY(place_read(host, place, &box));
    if (field && box.kind == EXPR_OBJECT && box.object)
        *place = (struct expr_place){
            .kind = EXPR_IN_FIELD, .signature = field->signature, .object = box.object, .field = field};
    return NULL;
}
