/*
 * refusal: turns the kernel's bare errno into the setting that is in the way, and its fix.
 */
#pragma once

#include "record/event_specs.h"

#define PD_PTRACE_REMEDY "run as root, or with CAP_PERFMON and CAP_SYS_PTRACE"
#define PD_MEMORY_REMEDY "raise ulimit -l, or as root the sysctl kernel.perf_event_mlock_kb"

/* `pid` is the target: 0 for the recorder itself, negative for a whole CPU. Returns false. */
bool pd_fail_refused(struct pd_diag *diag, const struct pd_event_spec *event, int pid, int error);
