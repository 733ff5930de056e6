/*
 * sample_parser: parses a `sample` line, but only the parts that are needed.
 *
 * Set `needs` and zero the rest. The sample borrows from the line and from the parser.
 */
#pragma once

#include "base/buf.h"
#include "format/lines/columns.h"

enum {
	PD_RECENT_TASK_BITS = 9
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

struct pd_sample_parser {
	unsigned needs;
	/* An earlier time without its last eight digits, which changes ten times a second. */
	struct {
		char spelling[PD_BLOCK];
		size_t whole_length; /* with those digits */
		uint64_t value;
	} tenth;
	struct pd_recent_task recent_tasks[1 << PD_RECENT_TASK_BITS];
	const struct pd_recent_task *last_tasks[2]; /* whose places were met again; or NULL */
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras, registers, stack;
};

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
