/* A point's list of sites, and the way back from a request to its site. requests.h sets them in the JVM. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Does nothing if the point has that site already. It is not requested yet. */
struct error *point_add_site(struct debugger *debugger, struct point *point, struct site site) MUST_USE;
/* Brings the places that the front end sees up to date with the sites. */
void point_list_places(struct point *point);
/* Clears the site's requests. Its events that are on the way still count. */
void point_retire_site(struct debugger *debugger, struct point *point, struct site *site);
/* From now on those events do not count: none of them, or none of tallies. */
void point_forget_retired(struct debugger *debugger, struct point *point, bool only_tallies);
/* NULL unless the request is a site's. `point` is set, or made NULL, in any case. */
struct site *point_find_site(struct debugger *debugger, int32_t request, struct point **point);
/* Moves a site at the start of a constructor to where the captured variables have been stored. */
struct error *site_skip_prologue(struct debugger *debugger, struct site *site) MUST_USE;
