/*
 * joined_fields: the name=value fields of a span, made of those of its beginning and its end.
 */
#pragma once

#include "base/buf.h"
#include "stream/spans/roles.h"

#define PD_CALL_LABEL PD_TEXT("call=")

struct pd_span_side {
	struct pd_text fields;
	struct pd_text addresses; /* the list in its event's details */
};

/* A zeroed struct is empty. */
struct pd_joined_fields {
	struct pd_buf all;
	struct pd_buf of_end; /* a copy, with slack */
};

/*
 * Borrowed until the next call. `call` is escaped; it and the beginning's fields must have slack.
 * A system call's number is kept once.
 */
struct pd_text pd_join_fields(struct pd_joined_fields *joined, struct pd_text call,
			      const struct pd_span_side *beginning, const struct pd_span_side *end,
			      enum pd_call_kind kind);

static inline void pd_joined_fields_release(struct pd_joined_fields *joined)
{
	pd_buf_release(&joined->all);
	pd_buf_release(&joined->of_end);
}
