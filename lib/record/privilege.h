/*
 * privilege: what the recorder may do, so that its advice names only what it lacks.
 */
#pragma once

#include <linux/capability.h>
#include <stdbool.h>

/* On the host: a capability that holds only in a user namespace is of no use for recording. */
bool pd_has_capability(int capability);
/* Whether kernel.perf_event_paranoid does not apply. */
bool pd_may_monitor(void);
/* Advice, which the names of capabilities are to follow. */
const char *pd_run_with(void);
/* "as root " for all but root. */
const char *pd_as_root(void);
