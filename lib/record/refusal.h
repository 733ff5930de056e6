/*
 * refusal: turns the kernel's bare errno into the setting that is in the way, and its fix.
 */
#pragma once

#include "record/event_specs.h"

/* It takes pd_as_root(). */
#define PD_MEMORY_REMEDY "raise ulimit -l, or %sthe sysctl kernel.perf_event_mlock_kb"

/* Advice for one who may not look into another process. Free it. */
char *pd_ptrace_remedy(void);
/* Advice for one whom kernel.perf_event_paranoid stops until it is `needed`. Free it. */
char *pd_paranoid_remedy(int needed);

/* `pid` is the target: 0 for the recorder itself, negative for a whole CPU. Returns false. */
bool pd_fail_refused(struct pd_diag *diag, const struct pd_event_spec *event, int pid, int error);
