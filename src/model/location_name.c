#include "model/location_name.h"

void location_add_name(struct buffer *text, const struct location *location) {
    if (location->kind == LOCATION_JAVA) {
        buffer_add_string(text, location->method->holder->name);
        buffer_add_char(text, '.');
        buffer_add_string(text, location->method->name);
    } else {
        buffer_add_string(text, location->symbol    ? location->symbol
                                : location->library ? location->library
                                                    : "[unknown]");
    }
}
