/* Part of the static jloupe alone. The name service modules of another glibc would crash it, so it loads none. */
#include <nss.h>

static __attribute__((constructor)) void use_built_in_name_services(void) {
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("group", "files");
    __nss_configure_lookup("services", "files");
    __nss_configure_lookup("hosts", "files dns");
}
