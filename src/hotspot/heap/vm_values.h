/* A vm's values behind the model's interface, for the struct objects of vm_objects.h. */
#pragma once

#include "model/value_operations.h"

extern const struct value_operations vm_value_operations;
