#include "record/refusal.h"

#include "record/attrs.h"
#include "record/privilege.h"
#include "record/probes.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

#define KERNEL_ENOTSUPP 524 /* not meant for user space, which gets it all the same */
#define SECURITY_POLICY "a security module or the kernel's lockdown"

char *pd_ptrace_remedy(void)
{
	if (pd_may_monitor() && pd_has_capability(CAP_SYS_PTRACE))
		return pd_format(SECURITY_POLICY " forbids it");
	return pd_format("%s %sCAP_SYS_PTRACE", pd_run_with(),
			 pd_may_monitor() ? "" : "CAP_PERFMON and ");
}

char *pd_paranoid_remedy(int needed)
{
	if (pd_may_monitor())
		return pd_format("see what " SECURITY_POLICY " allows");
	return pd_format("%s CAP_PERFMON, or have the host's administrator run: "
			 "sysctl kernel.perf_event_paranoid=%d",
			 pd_run_with(), needed);
}

static bool fail_paranoid(struct pd_diag *diag, const char *what, int level, int needed)
{
	PD_AUTO_FREE char *remedy = pd_paranoid_remedy(needed);

	return pd_fail(diag, "not allowed to record %s, as kernel.perf_event_paranoid is %d; %s",
		       what, level, remedy);
}

/* Opening the maps takes the same permission as recording the thread. */
static bool is_out_of_bounds(int tid)
{
	PD_LOCAL(pd_buf) maps = { 0 };

	return !pd_read_value(&maps, "/proc/%d/maps", tid) && errno == EACCES;
}

static bool fail_forbidden(struct pd_diag *diag, const struct pd_event_spec *event, int pid,
			   int error)
{
	int level = pd_may_monitor() ? -1 : (int)pd_kernel_setting("perf_event_paranoid", 2);
	PD_AUTO_FREE char *ptrace_remedy = pd_ptrace_remedy();

	if (!pid && level > 2 && error == EACCES)
		return fail_paranoid(diag, "anything", level, 2);
	if (!pid)
		return pd_fail(
			diag,
			"perf_event_open is forbidden here, by a seccomp filter or a security "
			"module; %s",
			pd_may_monitor() ? "allow that system call in its profile"
					 : "in a container, add the capability PERFMON");
	if (pd_is_probe(event) && !pd_has_capability(CAP_SYS_ADMIN))
		return pd_fail(diag, "%s: not allowed to set a probe; %s CAP_SYS_ADMIN",
			       event->name, pd_run_with());
	if (pid < 0 && level > 0)
		return fail_paranoid(diag, "whole CPUs (-a, -C, -G)", level, 0);
	if (!event->attr.exclude_kernel && level > 1)
		return fail_paranoid(diag, "the kernel", level, 1);
	if (event->attr.branch_sample_type & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV) &&
	    level > 1)
		return fail_paranoid(diag, "the kernel's branches", level, 1);
	if (event->attr.type == PERF_TYPE_TRACEPOINT && error == EPERM && level > -1)
		return fail_paranoid(diag, event->name, level, -1);
	if (pid > 0 && is_out_of_bounds(pid))
		return pd_fail(diag,
			       "not allowed to record thread %d, which belongs to another user "
			       "or is not dumpable; %s",
			       pid, ptrace_remedy);
	if (pd_has_capability(CAP_SYS_ADMIN))
		return pd_fail(diag,
			       "%s: the kernel does not let anyone sample this event with these "
			       "settings; leave it out",
			       event->name);
	return pd_fail(
		diag,
		"%s: the kernel forbids sampling this event with these settings; leave it out, "
		"or %s CAP_SYS_ADMIN",
		event->name, pd_run_with());
}

static bool fail_descriptors(struct pd_diag *diag, int pid)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return pd_fail(diag,
		       "each event needs a file descriptor for each thread and CPU, and the "
		       "limit is %" PRIu64 "; raise ulimit -Hn, or record fewer events%s",
		       (uint64_t)limit.rlim_max, pid > 0 ? ", or whole CPUs with -a" : "");
}

static bool can_inherit_reading(void)
{
	struct perf_event_attr attr = pd_idle_attr(&(struct pd_recorder_options){ 0 });

	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ;
	attr.inherit = 1;
	PD_AUTO_CLOSE int fd = pd_open_attr(&attr, 0, -1, -1, 0);

	return fd >= 0 || errno != EINVAL;
}

/* NULL if the error says nothing of branches. */
static const char *branch_reason(const struct pd_event_spec *event, int error)
{
	if (error == ENOENT || error == ENXIO || error == ENODEV)
		return "branch stacks (-b, -j, lbr) need a hardware counter, and this machine has no such counter (virtual ones often have none)";
	if (error != EINVAL && error != EOPNOTSUPP)
		return NULL;
	if (pd_attr_lacks_pmu(&event->attr) || pd_is_probe(event))
		return "only hardware events have branch stacks (-b, -j, lbr); give this one the term branch_type=no, or call-graph=fp";
	return "the PMU has no branch stacks (-b, -j, lbr) of that kind, or none with this event and its modifiers";
}

/* Likewise. */
static const char *breakpoint_reason(int error)
{
	switch (error) {
	case ENOENT:
		return "this kernel has no hardware breakpoints";
	case ENOSPC:
		return "the CPU has no breakpoint left; x86 has four, which debuggers use too";
	case EINVAL:
	case EOPNOTSUPP:
		return "the CPU cannot watch that: use 1, 2, 4 or 8 bytes at a multiple of that length, no length with x, and on x86 rw in place of r";
	default:
		return NULL;
	}
}

static const char *reason(const struct pd_event_spec *event, int pid, int error)
{
	const struct perf_event_attr *attr = &event->attr;

	if (error == EINVAL && attr->inherit && attr->sample_type & PERF_SAMPLE_READ &&
	    !can_inherit_reading())
		return "before Linux 6.12, :S cannot follow new threads and children; leave them out with -i, or record whole CPUs with -a";
	if (attr->branch_sample_type && branch_reason(event, error))
		return branch_reason(event, error);
	if (attr->type == PERF_TYPE_BREAKPOINT && breakpoint_reason(error))
		return breakpoint_reason(error);
	if (pd_is_probe(event) &&
	    (error == EINVAL || error == EOPNOTSUPP || error == KERNEL_ENOTSUPP))
		return "the kernel cannot probe that instruction, or a file on that file system";
	switch (error) {
	case ENOENT:
	case ENXIO:
	case ENODEV:
		return "this machine has no such counter (virtual ones often have none); see --list";
	case EOPNOTSUPP:
		return event->attr.precise_ip
			       ? "the PMU does not support that precision; use fewer p modifiers, or :P"
			       : "the PMU can count this event but not sample it";
	case EINVAL:
		if (pid >= 0 && event->cpus.count)
			return "the kernel rejects it; its PMU may support only whole CPUs (-a)";
		return "the kernel cannot sample it with these settings; check its terms, "
		       "modifiers, group and clock";
	case EBUSY:
		return "another program holds the PMU exclusively; stop that first";
	case ENOSPC:
		return "the hardware has no counter left; record fewer events";
	case ENOSYS:
		return "this kernel was built without CONFIG_PERF_EVENTS";
	case ENFILE:
		return "the machine is out of file descriptors; raise the sysctl fs.file-max";
	default:
		return strerror(error);
	}
}

bool pd_fail_refused(struct pd_diag *diag, const struct pd_event_spec *event, int pid, int error)
{
	if (error == EACCES || error == EPERM)
		return fail_forbidden(diag, event, pid, error);
	if (error == EMFILE)
		return fail_descriptors(diag, pid);
	return pd_fail(diag, "%s: %s", pid ? event->name : "cannot record",
		       reason(event, pid, error));
}
