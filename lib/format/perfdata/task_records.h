/*
 * task_records: decodes the kernel's records about threads, mappings and lost samples, and queues
 * them in the recording.
 */
#pragma once

#include "format/perfdata/framer.h"
#include "format/perfdata/recording.h"

struct pd_task_records *pd_task_records_new(struct pd_recording *recording);
void pd_task_records_free(struct pd_task_records *tasks);

/*
 * perf reads build-ids by path when it stops, so every file that was ever at a path gets the id of
 * the last one. The table then lists the path twice, and only the inodes distinguish the builds.
 * This reads ahead in a mapped source to find such files, without moving the framer.
 */
void pd_task_records_find_rebuilds(struct pd_task_records *tasks, const struct pd_framer *framer);
/* Announces the record, as PD_OPAQUE if it has no line. False if it is malformed. */
bool pd_task_records_take(struct pd_task_records *tasks, const struct pd_binary_origin *origin);
/* Announces the losses that only the end shows. `duration` is from the first sample to the last. */
void pd_task_records_finish(struct pd_task_records *tasks, uint64_t duration);
