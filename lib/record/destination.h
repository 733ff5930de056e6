/*
 * destination: where a recording goes: standard output, one file, or a series of rotated slices.
 *
 * A file is written in place, so that it survives even if the recorder is killed. A slice grows
 * under the output's own name and takes its final one when it is complete.
 */
#pragma once

#include "base/output.h"
#include "record/options.h"

struct pd_destination {
	const char *name; /* for messages */
	char *path;       /* NULL: a pipe or the like, which is only written to */
	bool is_standard_output;
	const struct pd_rotation *rotation;
	struct pd_diag *diag;
	struct pd_output *output; /* while open */
	bool moved_older_file;

	uint64_t bytes, slice_count; /* of what has been closed */
	uint64_t last_stamp;
	PD_VEC(char *) slices; /* oldest first, if only so many are kept */
};

/*
 * Creates no file yet. It does open a pipe or device, and so may wait for a FIFO's reader. Catch
 * signals only afterwards.
 */
bool pd_destination_choose(struct pd_destination *destination,
			   const struct pd_recorder_options *options, struct pd_diag *diag);
/* An existing file is renamed to NAME.old. */
bool pd_destination_open(struct pd_destination *destination);
bool pd_destination_close(struct pd_destination *destination);
/* Call it instead of closing when nothing was recorded. It restores the earlier file. */
void pd_destination_withdraw(struct pd_destination *destination);
void pd_destination_release(struct pd_destination *destination);
