/* load_agent LIBRARY: loads an agent as a JVM does, but binds every symbol at once. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (library && dlsym(library, "Agent_OnLoad"))
        return 0;
    fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "usage: load_agent LIBRARY");
    return 1;
}
