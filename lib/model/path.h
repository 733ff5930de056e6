/*
 * path: what the name of a mapping says about it.
 */
#pragma once

#include "base/names.h"

#define PD_JIT_DSO "[JIT]" /* how the short name of generated code starts */
#define PD_GUEST_KERNEL "[guest.kernel.kallsyms"
/* Linux 4.15 to 4.19 on x86 ran this piece of the kernel at addresses of its own. */
#define PD_ENTRY_TRAMPOLINE "__entry_SYSCALL_64_trampoline"

/* The kernel's names for memory with no file behind it. */
bool pd_path_is_anonymous(struct pd_text path);
/* Executable memory with no file has the path /tmp/perf-PID.map, as in perf script. */
pd_name pd_jit_path(struct pd_names *names, int32_t pid);
bool pd_path_is_jit(struct pd_text path, int32_t *pid);
bool pd_path_is_jitdump(struct pd_text path);
/* jitted-PID-N.so, which perf inject --jit makes of one function, after the recording. */
bool pd_path_is_injected(struct pd_text path);
/* "[kernel.kallsyms]", with or without a symbol after it, or a vmlinux file. */
bool pd_path_is_kernel(struct pd_text path);
/* The kernel or one of its modules, judging by the name alone. */
bool pd_path_is_in_kernel(struct pd_text path);
/*
 * For a kernel mapping: whether it is the kernel or a module, and not a single generated function.
 */
bool pd_path_is_kernel_code(struct pd_text path);

/* The short name that perf prints. Too slow for the per-sample path: remember the answer. */
pd_name pd_dso_of(struct pd_names *names, pd_name path);
/* The same, but it may be a passing name. */
pd_name pd_passing_dso_of(struct pd_names *names, pd_name path);
