/*
 * cgroups: the cgroups that -G names, which event samples in which, and their current members.
 *
 * A zeroed struct has no cgroups, which means the whole machine.
 */
#pragma once

#include "record/options.h"

struct pd_cgroup {
	int fd;     /* -1: the whole machine */
	char *path; /* from the top of its hierarchy, ending in a slash */
};

struct pd_cgroups {
	PD_VEC(struct pd_cgroup) all;
	bool are_shared; /* every event samples in all of them, not each in its own */
	bool confine;    /* no event samples outside them */
	bool are_version_1;
};

enum pd_membership {
	PD_IS_INSIDE,
	PD_IS_OUTSIDE,
	PD_IS_GONE,
};

/* Where the hierarchy that perf events use is mounted, or NULL. The caller frees it. */
char *pd_find_cgroup_root(bool *is_version_1);

/* The events must be complete. */
bool pd_cgroups_open(struct pd_cgroups *cgroups, const struct pd_recorder_options *options,
		     struct pd_diag *diag);
void pd_cgroups_release(struct pd_cgroups *cgroups);

/* How many counters an event needs on each CPU. */
static inline size_t pd_cgroups_per_event(const struct pd_cgroups *cgroups)
{
	return cgroups->are_shared ? cgroups->all.count : 1;
}

/* The cgroup descriptor for one of those counters, or -1 for the whole machine. */
int pd_cgroups_fd(const struct pd_cgroups *cgroups, size_t event, size_t turn);

/* Whether a sample may come from the cgroup with this path, which may start above the mount. */
bool pd_cgroups_may_sample(const struct pd_cgroups *cgroups, struct pd_text path);
struct pd_numbers pd_cgroups_list_threads(const struct pd_cgroups *cgroups);
enum pd_membership pd_cgroups_locate(const struct pd_cgroups *cgroups, int pid);
