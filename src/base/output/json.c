#include "base/output/json.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

enum {
    SCHEMA_VERSION = 1
};

static void start_value(struct output *output, const char *key) {
    if (output->json_needs_comma)
        buffer_add_char(&output->text, ',');
    output->json_needs_comma = true;
    if (key) {
        text_add_json(&output->text, key);
        buffer_add_char(&output->text, ':');
    }
}

void json_raw(struct output *output, const char *key, const char *json) {
    start_value(output, key);
    buffer_add_string(&output->text, json);
}

static void begin(struct output *output, const char *key, const char *bracket) {
    json_raw(output, key, bracket);
    output->json_needs_comma = false;
}

static void end(struct output *output, char bracket) {
    buffer_add_char(&output->text, bracket);
    output->json_needs_comma = true;
}

void json_begin_object(struct output *output, const char *key) {
    begin(output, key, "{");
}

void json_end_object(struct output *output) {
    end(output, '}');
}

void json_begin_array(struct output *output, const char *key) {
    begin(output, key, "[");
}

void json_end_array(struct output *output) {
    end(output, ']');
}

void json_string(struct output *output, const char *key, const char *text) {
    json_raw(output, key, text ? "" : "null");
    if (text)
        text_add_json(&output->text, text);
}

void json_integer(struct output *output, const char *key, int64_t value) {
    start_value(output, key);
    buffer_add_decimal(&output->text, value);
}

void json_unsigned(struct output *output, const char *key, uint64_t value) {
    start_value(output, key);
    buffer_printf(&output->text, "%" PRIu64, value);
}

void json_optional_integer(struct output *output, const char *key, int64_t value, bool is_known) {
    if (is_known)
        json_integer(output, key, value);
    else
        json_raw(output, key, "null");
}

void json_real(struct output *output, const char *key, double value) {
    json_raw(output, key, isfinite(value) ? "" : "null");
    if (isfinite(value))
        buffer_printf(&output->text, "%.15g", value);
}

void json_boolean(struct output *output, const char *key, bool value) {
    json_raw(output, key, value ? "true" : "false");
}

void json_address(struct output *output, const char *key, uint64_t address) {
    json_raw(output, key, address ? "\"" : "null");
    if (address) {
        buffer_add_hex(&output->text, address, 16);
        buffer_add_char(&output->text, '"');
    }
}

void json_begin_document(struct output *output, const char *schema) {
    json_begin_object(output, NULL);
    json_string(output, "schema", schema);
    json_integer(output, "schema_version", SCHEMA_VERSION);
}

void json_end_document(struct output *output, const struct warnings *warnings) {
    json_boolean(output, "complete", !warnings->is_partial);
    json_begin_array(output, "warnings");
    VECTOR_EACH (text, &warnings->texts)
        json_string(output, NULL, *text);
    json_end_array(output);
    json_end_object(output);
    buffer_add_char(&output->text, '\n');
}
