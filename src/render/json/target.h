/* The member that every JSON document about a TARGET starts with. */
#pragma once

#include "base/output/json.h"
#include "model/jvm_facts.h"

void json_target(struct output *output, const struct jvm_facts *jvm);
