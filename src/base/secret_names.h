/* Which settings are secret, by their names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The name may be in any style: db.password, --api-key, -DauthToken, AWS_SECRET. Neither text needs to end in a NUL. */
bool setting_is_secret(const char *name, size_t name_length, const char *value, size_t value_length);
