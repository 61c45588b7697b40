/* Threads that do nothing but sleep until a field is set. Private to this folder. */
#pragma once

#include "analysis/waits/source.h"

/* Any code could set the field, so each is only a doubt. */
void polls_read(struct wait_reader *reader);
