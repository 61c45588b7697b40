/* A terminal of the editor's for the launched program, as the setting `console` asks. */
#pragma once

#include "dap/session.h"

/* Gives its device, or NULL for the debug console. It stays the program's until dap_release_target(). */
struct error *dap_open_terminal(struct dap_call *call, const char **device);
/* Once the JVM runs: lets Ctrl-C in that terminal, if there is one, interrupt it. */
void dap_tell_terminal(struct dap_session *session);
