/*
 * rebuilds: files that were replaced during a recording, and so are listed under a wrong build-id.
 *
 * perf reads build-ids by path when it stops, so every file that a path led to gets the id of the
 * last. The table then lists the path twice, and the inodes tell the builds apart.
 * All zeros is empty.
 */
#pragma once

#include "format/perfdata/framer.h"
#include "format/perfdata/recording.h"
#include "format/perfdata/sideband_decoder.h"

struct pd_rebuilds {
	struct pd_keyset places; /* a path on a device */
	PD_VEC(struct pd_last_build) last;
};

/* Reads ahead through a mapped source, leaving the framer as it is. */
void pd_rebuilds_scan(struct pd_rebuilds *rebuilds, struct pd_recording *recording,
		      const struct pd_framer *framer);
/* Whether another file later took this one's place. */
bool pd_rebuilds_hold(const struct pd_rebuilds *rebuilds, pd_name path,
		      const struct pd_inode *inode);
void pd_rebuilds_release(struct pd_rebuilds *rebuilds);
