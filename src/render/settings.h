/* JVMs and their settings, as text and as JSON. */
#pragma once

#include "base/output/output.h"
#include "model/jvm_facts.h"
#include "model/memory_use.h"
#include "model/settings.h"

void processes_print_text(struct output *output, const running_jvm_list *rows, bool shows_arguments);
void processes_print_json(struct output *output, const running_jvm_list *rows, const struct warnings *warnings);

void settings_print_text(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings,
                         const struct memory_use *use, bool shows_all_flags);
void settings_print_json(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings,
                         const struct memory_use *use);
