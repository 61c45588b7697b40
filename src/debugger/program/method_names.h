/* What the source calls a method, where Kotlin's or Scala's compiler gives it another name. */
#pragma once

#include "debugger/program/classes.h"

/* These need the source name of the method's class to have been loaded. */
bool method_is_called(const struct expr_member *method, const char *name);
/* Whether it is a function of that name which is declared inside another. */
bool method_is_local_function(const struct expr_member *method, const char *name);
