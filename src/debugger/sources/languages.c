#include "debugger/sources/languages.h"

#include "base/cstring.h"
#include "base/macros.h"

const char *source_language_ending(const char *name) {
    static const char *const scripts[][2] = {{".kts", ".kt"},     {".sc", ".scala"},  {".gradle", ".groovy"},
                                             {".gvy", ".groovy"}, {".gy", ".groovy"}, {".gsh", ".groovy"}};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < COUNT_OF(scripts); i++) {
        if (string_equals(ending, scripts[i][0]))
            return scripts[i][1];
    }
    return ending ? ending : "";
}
