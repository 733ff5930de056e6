/*
 * joined_fields: the name=value fields of a span, made of those of its beginning and its end.
 */
#pragma once

#include "base/buf.h"

struct pd_span_side {
	struct pd_text fields;
	struct pd_text addresses; /* the list in its event's details */
};

/* `call` is escaped. An end's field that `repeated` names is left out if the beginning has it. */
void pd_join_fields(struct pd_buf *out, struct pd_text call, struct pd_span_side beginning,
		    struct pd_span_side end, struct pd_text repeated);
