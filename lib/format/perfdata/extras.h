/*
 * extras: the fields of a binary sample that lines show as name=value.
 */
#pragma once

#include "format/perfdata/parts.h"

/* Appends each with a tab before it. */
void pd_put_extras(struct pd_buf *out, const struct pd_event *event, struct pd_text record,
		   const struct pd_parts *parts);
