/* The value of an expression as JSON. As text it is just its `text`. */
#pragma once

#include "base/output/output.h"
#include "model/jvm_facts.h"
#include "model/values.h"

void evaluation_print_json(struct output *output, const struct jvm_facts *jvm, const struct evaluation *evaluation);
/* The members of an object that is open, but for its name. */
void json_shown_value(struct output *output, const struct shown_value *value);
