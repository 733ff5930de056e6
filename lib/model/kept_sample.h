/*
 * kept_sample: a deep copy of a sample, for a stage that holds samples while it reads on. A zeroed
 * struct is empty. Keeping another sample reuses its memory.
 */
#pragma once

#include "model/record.h"

struct pd_kept_sample {
	struct pd_record record; /* may be edited; writers encode it afresh */
	struct pd_buf bytes;     /* all that it points to, except its input */
};

void pd_keep_sample(struct pd_kept_sample *kept, const struct pd_record *record,
		    struct pd_names *names);

static inline void pd_kept_sample_release(struct pd_kept_sample *kept)
{
	pd_buf_release(&kept->bytes);
}
