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

/* Fields 3 to 6 of an earlier line, and their values. */
struct pd_recent_task {
	char spelling[7 * PD_BLOCK - 4];
	uint32_t length;
	int32_t cpu, pid, tid;
	pd_name event;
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
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras, registers, stack;
};

/* The line has at least 15 fields. Faults are left in `columns`. */
void pd_parse_sample(struct pd_sample_parser *parser, struct pd_columns *columns,
		     struct pd_record *record);
void pd_sample_parser_release(struct pd_sample_parser *parser);
