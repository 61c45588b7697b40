/*
 * Keeping what a thread alone changes, so that it can be walked after it has run on. The copy is true if the thread is
 * held or asleep while it is made, and no collection comes before it is read. See target/kept.h.
 */
#pragma once

#include "hotspot/threads/platform_thread.h"
#include "model/threads.h"
#include "target/kept.h"

/* Its record, its stack and its Thread object, and the virtual thread that it carries. */
void thread_copy(struct vm *vm, struct kept_set *set, const struct platform_thread *thread);
/* A VirtualThread with its frames in the heap. */
void thread_copy_virtual(struct vm *vm, struct kept_set *set, uint64_t object);

/* What a thread waits for. Other threads change that, so it is no part of the copy. */
struct awaited_locks {
    word_list monitors;
    word_list synchronizers; /* Locks of java.util.concurrent that can have an owner. */
    word_list words;         /* The addresses of whatever else they change. */
};

void awaited_locks_add_of_thread(struct vm *vm, struct awaited_locks *locks, const struct platform_thread *thread);
void awaited_locks_add_of_virtual(struct vm *vm, struct awaited_locks *locks, uint64_t object);
void awaited_locks_add(struct vm *vm, struct awaited_locks *locks, const struct lock *lock);
void awaited_locks_add_all(struct awaited_locks *locks, const struct awaited_locks *more);
/* Appends the addresses of the words that tell who owns them. */
void awaited_locks_list_words(struct vm *vm, const struct awaited_locks *locks, word_list *out);
void awaited_locks_free(struct awaited_locks *locks);
/* The Thread object, or 0. */
uint64_t synchronizer_owner(struct vm *vm, uint64_t synchronizer);
/* Copies these words, and makes a set of the list. */
void words_keep(struct vm *vm, struct kept_set *set, word_list *addresses);
