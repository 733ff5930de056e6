/*
 * kept_sample: a sample that outlives the reading of the next record, for a stage that holds some
 * back. All zeros is empty, and its memory is used again by the next that it keeps.
 */
#pragma once

#include "model/record.h"

struct pd_kept_sample {
	struct pd_record record; /* may be edited; it is written as one that was made up */
	struct pd_buf bytes;     /* all that it points to, but for its input */
};

void pd_keep_sample(struct pd_kept_sample *kept, const struct pd_record *record,
		    struct pd_names *names);

static inline void pd_kept_sample_release(struct pd_kept_sample *kept)
{
	pd_buf_release(&kept->bytes);
}
