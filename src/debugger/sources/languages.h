/* The language of a source file, by its name. */
#pragma once

/* The usual ending of its files, such as .kt for a script that ends in .kts. Empty for a name without an ending. */
const char *source_language_ending(const char *name);
