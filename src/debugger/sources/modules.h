/* The modules of a build with several. */
#pragma once

/* If the folder is part of a build, calls `found` with each folder of that whole build that has a `src` in it. */
void modules_locate(const char *folder, void (*found)(void *context, const char *module), void *context);
