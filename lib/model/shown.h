/*
 * shown: what viewers of a profile are given for a sample's stack and its names.
 */
#pragma once

#include "model/sample.h"

struct pd_shown_stack {
	const struct pd_frame *frames; /* root first */
	size_t depth;                  /* never 0 */
};

/* The named stack or, failing that, the sample's own place, which is written into `spare`. */
static inline struct pd_shown_stack pd_shown_stack(const struct pd_sample *sample,
						   struct pd_frame *spare)
{
	if (sample->depth && sample->frames_are_named)
		return (struct pd_shown_stack){ sample->frames, sample->depth };
	*spare = (struct pd_frame){ .ip = sample->has_ip ? sample->ip : 0,
				    .symbol = sample->symbol,
				    .path = sample->path,
				    .mode = sample->mode };
	return (struct pd_shown_stack){ spare, 1 };
}

static inline pd_name pd_or_unknown(pd_name name)
{
	return name ? name : PD_UNKNOWN;
}

/* As UTF-8 that XML and protocol buffers accept: control bytes and stray bytes are escaped. */
void pd_put_readable(struct pd_buf *out, struct pd_text text);
