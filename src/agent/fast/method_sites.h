/*
 * Method entry and exit as breakpoints on first instructions and on returns. With the gate locked. The list of wanted
 * sites is the caller's.
 */
#pragma once

#include "agent/fast/plan.h"

/* False if they would miss or invent events in this class. Unless they must be exact, they do what they can. */
bool method_sites_collect(struct request *request, struct class_info *class, bool must_be_exact, wanted_sites *wanted);
