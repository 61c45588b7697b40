/*
 * A libnuma for a machine with two nodes, in which CPU n is node n. Preloaded, it also tells each thread which CPU it
 * is on: the first if its name is node0. The JVM's own threads are on the second, as they fail if their node is full.
 */
#include <string.h>
#include <sys/prctl.h>

#pragma GCC visibility push(default)

struct bitmask {
    unsigned long size, *words;
};

unsigned long numa_all_nodes[16] = {3};
static unsigned long no_nodes[16];
static struct bitmask all = {1024, numa_all_nodes}, none = {1024, no_nodes};
struct bitmask *numa_all_nodes_ptr = &all, *numa_nodes_ptr = &all;

int sched_getcpu(void) {
    char name[16] = {0};
    prctl(PR_GET_NAME, name);
    return strcmp(name, "node0") != 0;
}

int numa_available(void) {
    return 0;
}

int numa_max_node(void) {
    return 1;
}

int numa_num_configured_nodes(void) {
    return 2;
}

int numa_node_to_cpus(int node, unsigned long *cpus, int size) {
    memset(cpus, 0, size);
    cpus[0] = 1UL << node;
    return 0;
}

int numa_bitmask_isbitset(const struct bitmask *mask, unsigned bit) {
    return bit < 64 && mask->words[0] >> bit & 1;
}

int numa_bitmask_equal(const struct bitmask *a, const struct bitmask *b) {
    return a->words[0] == b->words[0];
}

int numa_distance(int a, int b) {
    return a == b ? 10 : 20;
}

struct bitmask *numa_get_membind(void) {
    return &all;
}

struct bitmask *numa_get_run_node_mask(void) {
    return &all;
}

struct bitmask *numa_get_interleave_mask(void) {
    return &none;
}

long numa_move_pages(void) {
    return -1;
}

/* There is only one real place for memory, so these have nothing to do. */

void numa_tonode_memory(void) {
}

void numa_interleave_memory(void) {
}

void numa_set_bind_policy(void) {
}

void numa_set_preferred(void) {
}
