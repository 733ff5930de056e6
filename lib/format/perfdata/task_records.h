/*
 * task_records: turns the kernel's records about threads, maps and losses into announcements.
 */
#pragma once

#include "format/perfdata/framer.h"
#include "format/perfdata/recording.h"

struct pd_task_records *pd_task_records_new(struct pd_recording *recording);
void pd_task_records_free(struct pd_task_records *tasks);

/*
 * perf reads build-ids by path when it stops, so every file that a path led to gets the id of the
 * last. The table then lists the path twice, and the inodes tell the builds apart. This reads ahead
 * for them through a mapped source, leaving the framer as it is.
 */
void pd_task_records_find_rebuilds(struct pd_task_records *tasks, const struct pd_framer *framer);
/* Announces the record, as PD_OPAQUE if it has no line. False if it is malformed. */
bool pd_task_records_take(struct pd_task_records *tasks, const struct pd_binary_origin *origin);
/* Announces the losses that only the end shows. `duration` is from the first sample to the last. */
void pd_task_records_finish(struct pd_task_records *tasks, uint64_t duration);
