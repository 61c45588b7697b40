#include "render/json/print.h"

#include "base/output/json.h"
#include "render/json/target.h"

void json_shown_value(struct output *output, const struct shown_value *value) {
    json_string(output, "text", value->text);
    json_string(output, "type", value->type);
    json_string(output, "value", value->plain);
    json_address(output, "address", value->address);
    json_integer(output, "size", value->size);
}

static void print_value(struct output *output, const char *key, const struct shown_value *value) {
    json_begin_object(output, key);
    if (!key)
        json_string(output, "name", value->name);
    json_shown_value(output, value);
    json_end_object(output);
}

static void print_children(struct output *output, const char *key, const shown_value_list *children) {
    json_begin_array(output, key);
    VECTOR_EACH (child, children) {
        print_value(output, NULL, child);
        output_flush_if_full(output);
    }
    json_end_array(output);
}

static void print_frame(struct output *output, const struct evaluation *result) {
    if (!result->thread) {
        json_raw(output, "frame", "null");
        return;
    }
    const struct location *location = result->thread->stack->frames[result->frame].location;
    json_begin_object(output, "frame");
    json_integer(output, "thread_id", result->thread->id);
    json_string(output, "thread_name", result->thread->name);
    json_unsigned(output, "index", result->frame);
    json_string(output, "class", location->method->holder->name);
    json_string(output, "method", location->method->name);
    json_optional_integer(output, "line", location->line, location->line >= 0);
    json_end_object(output);
}

void evaluation_print_json(struct output *output, const struct jvm_facts *jvm, const struct evaluation *evaluation) {
    json_begin_document(output, "jloupe.print");
    json_string(output, "expression", evaluation->source);
    print_frame(output, evaluation);
    print_value(output, "result", &evaluation->result);
    print_children(output, "fields", &evaluation->fields);
    print_children(output, "elements", &evaluation->elements);
    json_target(output, jvm);
    json_end_document(output, jvm->warnings);
}
