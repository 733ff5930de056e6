/*
 * parts_ahead: a text in numbered parts, which a crew writes a little ahead of their being taken.
 */
#pragma once

#include "base/output.h"
#include "base/task.h"

/* Appends one part. It is called on several threads at once. */
typedef void pd_part_writer(const void *context, size_t number, struct pd_buf *out);

struct pd_parts_ahead *pd_parts_ahead_new(size_t count, pd_part_writer *write, const void *context,
					  struct pd_crew *crew);
/* Each part in turn, borrowed until the next call. There must be one left. */
struct pd_text pd_parts_ahead_next(struct pd_parts_ahead *parts);
void pd_parts_ahead_free(struct pd_parts_ahead *parts);
PD_DEFINE_AUTO(pd_parts_ahead)

/* All of them, in order. */
bool pd_write_parts(struct pd_output *output, size_t count, pd_part_writer *write,
		    const void *context, struct pd_crew *crew);

enum {
	PD_ROWS_IN_PART = 512,
	PD_FULL_PART = 1 << 20, /* bytes, so that long rows cannot fill memory */
};

/*
 * Appends the rows from `first` to `end`, but stops once `out` has PD_FULL_PART. Returns the first
 * that is left. It is called on several threads at once.
 */
typedef size_t pd_row_writer(const void *context, size_t first, size_t end, struct pd_buf *out);

/* All of them, in order. */
bool pd_write_rows(struct pd_output *output, size_t count, pd_row_writer *write,
		   const void *context, struct pd_crew *crew);
