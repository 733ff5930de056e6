/*
 * task_records: turns the kernel's records about threads, maps and losses into announcements.
 *
 * All zeros, with `recording` set, is ready.
 */
#pragma once

#include "format/perfdata/losses.h"
#include "format/perfdata/rebuilds.h"

struct pd_task_records {
	struct pd_recording *recording;
	struct pd_rebuilds rebuilds;
	struct pd_losses losses;
	PD_VEC(struct pd_inode) inodes; /* the last announced for each path */
};

/* Announces the record, as PD_OPAQUE if it has no line. False if it is malformed. */
bool pd_task_records_take(struct pd_task_records *tasks, const struct pd_binary_origin *origin);
void pd_task_records_release(struct pd_task_records *tasks);
