/*
 * privilege: what the recorder is allowed to do, so that its advice mentions only what it lacks.
 */
#pragma once

#include <linux/capability.h>
#include <stdbool.h>

/*
 * Whether it has the capability on the host. One that applies only in a user namespace is useless
 * for recording.
 */
bool pd_has_capability(int capability);
/* Whether kernel.perf_event_paranoid does not apply. */
bool pd_may_monitor(void);
/* The start of a piece of advice, such as "run as root or with". Capability names follow it. */
const char *pd_run_with(void);
/* "as root ", or "" if the user is root already. */
const char *pd_as_root(void);
