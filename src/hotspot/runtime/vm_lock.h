/*
 * One thread uses a vm at a time. So while cursors of its heap run in parallel, whoever needs the vm itself takes this
 * lock, which can be nested.
 */
#pragma once

void vm_lock(void);
void vm_unlock(void);
