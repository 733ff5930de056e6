/*
 * sample_parser: parses a `sample` line, but only the parts that are needed.
 *
 * Set `needs` and zero the rest. The sample borrows from the line and from the parser.
 */
#pragma once

#include "base/buf.h"
#include "format/lines/columns.h"

enum {
	PD_RECENT_TASK_BITS = 9,
	PD_LAST_DIGITS = 8, /* of a time */
};

/* Some fields of an earlier line, as they were spelled and as they were parsed. */
struct pd_recent_task {
	/* Fields 3 to 6. */
	char spelling[7 * PD_BLOCK - 4];
	uint32_t length;
	int32_t cpu, pid, tid;
	pd_name event;
	/* Fields 8 to 15, with no stack. They seldom change for a tracepoint. */
	struct pd_recent_place {
		char spelling[6 * PD_BLOCK];
		uint64_t ip;
		uint16_t length, hit_length; /* the second is of fields 8 and 9 */
		enum pd_mode mode;
		pd_name comm, path, symbol;
	} place;
};

/* An earlier time without its last digits, which changes ten times a second. */
struct pd_recent_tenth {
	char spelling[PD_BLOCK];
	size_t whole_length; /* with those digits */
	uint64_t value;
};

struct pd_sample_parser {
	unsigned needs;
	struct pd_recent_tenth tenth;
	struct pd_recent_task recent_tasks[1 << PD_RECENT_TASK_BITS];
	const struct pd_recent_task *last_tasks[2]; /* whose places were met again; or NULL */
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras, registers, stack;
};

/* Of the field that starts there, if it is as long as the last. */
PD_INLINE bool pd_recall_time(const struct pd_recent_tenth *tenth, const char *field,
			      uint64_t *time)
{
	size_t kept = tenth->whole_length - PD_LAST_DIGITS;
	uint64_t rest;

	if (!tenth->whole_length ||
	    !pd_bits_lead(PD_BLOCK_BITS(PD_BLOCK_AT(field) == PD_BLOCK_AT(tenth->spelling)),
			  kept) ||
	    !pd_parse_short_decimal((struct pd_text){ field + kept, PD_LAST_DIGITS }, &rest))
		return false;
	*time = tenth->value + rest;
	return true;
}

/* Whether a line that has its comm and its paths is only to be written as it came. */
static inline bool pd_only_passes_lines(unsigned needs)
{
	return needs & PD_NEED_LINE &&
	       !(needs & (PD_NEED_ANY_FRAMES | PD_NEED_SYMBOL | PD_NEED_SRCLINE));
}

/* The line has at least 15 fields. Faults are left in `columns`. */
void pd_parse_sample(struct pd_sample_parser *parser, struct pd_columns *columns,
		     struct pd_record *record);
/*
 * A faster way, for a line that differs from a recent one only in its time, its period and its
 * name=value fields. `last_tasks[0]` must be set. The text starts with "sample" and a tab, and has
 * slack. Returns the line's length, or 0 if the line is not like that.
 */
size_t pd_parse_familiar_sample(const struct pd_sample_parser *parser, struct pd_text text,
				struct pd_record *record);
void pd_sample_parser_release(struct pd_sample_parser *parser);
