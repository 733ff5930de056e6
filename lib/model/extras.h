/*
 * extras: a run of escaped, tab-separated name=value fields, as at the end of a line.
 */
#pragma once

#include "base/text.h"

#define PD_TRACEPOINT_PREFIX PD_TEXT("f.")

/* Both are borrowed from the run. */
struct pd_extra {
	struct pd_text name, value;
};

/* Takes the next one off the run. False at its end. */
bool pd_take_extra(struct pd_text *extras, struct pd_extra *extra);
/* A tracepoint's prefix is optional where no other field has the name. */
bool pd_find_extra(struct pd_text extras, struct pd_text name, struct pd_extra *found);
