/*
 * extras: a sample's escaped, tab-separated name=value fields, as at the end of a line.
 */
#pragma once

#include "base/text.h"

#define PD_TRACEPOINT_PREFIX PD_TEXT("f.")
/* A line's name=value fields that are no extras, as a sample has members for them. */
#define PD_MEMBER_FIELDS "count,regs,ustack,srcline"
#define PD_STACK_MEMBER_FIELD "stack_srclines" /* but it is one in totals with no stack */

static inline struct pd_text pd_without_tracepoint_prefix(struct pd_text name)
{
	return pd_text_starts(name, PD_TRACEPOINT_PREFIX)
		       ? pd_text_after(name, PD_TRACEPOINT_PREFIX.length)
		       : name;
}

/* Both are borrowed from the extras. */
struct pd_extra {
	struct pd_text name, value;
};

/* Takes the next field off `extras`. False at the end. */
bool pd_take_extra(struct pd_text *extras, struct pd_extra *extra);
/* A tracepoint's prefix is optional where no other field has the name. */
bool pd_find_extra(struct pd_text extras, struct pd_text name, struct pd_extra *found);
