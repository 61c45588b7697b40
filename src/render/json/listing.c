#include "render/listing.h"

#include "base/output/json.h"
#include "render/json/objects.h"
#include "render/json/print.h"
#include "render/json/target.h"

#include <stdio.h>

static void print_values(struct output *output, const char *key, const struct listed_value *values, size_t count) {
    json_begin_array(output, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(output, NULL);
        json_string(output, "expression", values[i].shown.name);
        json_shown_value(output, &values[i].shown);
        json_string(output, "error", values[i].failure);
        json_end_object(output);
    }
    json_end_array(output);
}

static void print_sum(struct output *output, const struct listing *listing, struct listed_sum sum) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", sum.real);
    if (sum.is_real)
        json_raw(output, "sum", __builtin_isfinite(sum.real) ? digits : "null");
    else
        json_optional_integer(output, "sum", sum.whole, listing->sum_source);
}

static void print_totals(struct output *output, const struct instance_totals *totals) {
    json_unsigned(output, "count", totals->count);
    json_unsigned(output, "own_bytes", totals->own_bytes);
    json_unsigned(output, "retained_bytes", totals->retained_bytes);
    json_unsigned(output, "not_strongly_reachable", totals->not_strongly_reachable);
}

static void print_instance(struct output *output, const struct listing *listing, const struct listed_row *row) {
    json_address(output, "address", row->instance.address);
    json_string(output, "class", row->instance.shape->klass->name);
    json_unsigned(output, "own_bytes", row->instance.own_bytes);
    json_optional_integer(output, "retained_bytes", (int64_t)row->instance.retained_bytes, row->instance.node);
    print_values(output, "values", row->values, listing->value_count);
}

static void print_group(struct output *output, const struct listing *listing, const struct listed_row *row) {
    print_values(output, "keys", row->keys, listing->key_count);
    print_totals(output, &row->totals);
    json_begin_object(output, "largest");
    print_instance(output, listing, row);
    json_end_object(output);
}

static void print_rows(struct output *output, const struct listing *listing, bool are_groups) {
    json_begin_array(output, are_groups ? "groups" : "objects");
    for (size_t i = 0; i < listing->rows.count && are_groups == !!listing->key_count; i++) {
        json_begin_object(output, NULL);
        (are_groups ? print_group : print_instance)(output, listing, &listing->rows.items[i]);
        print_sum(output, listing, listing->rows.items[i].sum);
        json_end_object(output);
        output_flush_if_full(output);
    }
    json_end_array(output);
}

void listing_print_json(struct output *output, const struct jvm_facts *jvm, const struct listing *listing) {
    json_begin_document(output, "jloupe.objects");
    json_target(output, jvm);
    json_string(output, "class", listing->class_name);
    json_coverage(output, listing->coverage, listing->bytes_not_understood);
    json_unsigned(output, "instances", listing->instances);
    json_unsigned(output, "unevaluated", listing->unevaluated);
    json_begin_object(output, "matches");
    print_totals(output, &listing->matches);
    print_sum(output, listing, listing->sum);
    json_end_object(output);
    json_optional_integer(output, "group_count", (int64_t)listing->groups, listing->key_count);
    print_rows(output, listing, false);
    print_rows(output, listing, true);
    json_end_document(output, jvm->warnings);
}
