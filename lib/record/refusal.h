/*
 * refusal: explains why the kernel rejected an event: which setting is the cause, and how to fix
 * it.
 */
#pragma once

#include "record/event_specs.h"

/* Its %s is for pd_as_root(). */
#define PD_MEMORY_REMEDY "raise ulimit -l, or %sthe sysctl kernel.perf_event_mlock_kb"

/* Advice for a user who may not inspect another process. Free it. */
char *pd_ptrace_remedy(void);
/* Advice for a user who needs kernel.perf_event_paranoid to be at most `needed`. Free it. */
char *pd_paranoid_remedy(int needed);

/* `pid` is the target: 0 for the recorder itself, negative for a whole CPU. Returns false. */
bool pd_fail_refused(struct pd_diag *diag, const struct pd_event_spec *event, int pid, int error);
