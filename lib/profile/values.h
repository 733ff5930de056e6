/*
 * values: the row that a sample, or one of its callers, belongs in.
 */
#pragma once

#include "profile/keys.h"

/* Appends to what `row` holds. */
void pd_row_of_sample(struct pd_keys *keys, pd_name event, const struct pd_record *record,
		      struct pd_run_buffer *row);
/*
 * Turns the row of a sample, which must have no stack key, into that of one of its frames, or
 * with no frame into what all of those have in common.
 */
void pd_row_of_frame(struct pd_keys *keys, const struct pd_record *record,
		     const struct pd_frame *frame, struct pd_run_buffer *row);
