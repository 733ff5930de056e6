/*
 * sample_parser: a `sample` line into a sample, going no deeper than is needed.
 *
 * All zeros, with `needs` set, is ready. The sample borrows from the line and from the parser.
 */
#pragma once

#include "base/buf.h"
#include "format/lines/columns.h"

struct pd_sample_parser {
	unsigned needs;
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras, registers, stack;
};

/* The line has at least 15 fields. Faults are left in `columns`. */
void pd_parse_sample(struct pd_sample_parser *parser, struct pd_columns *columns,
		     struct pd_record *record);
void pd_sample_parser_release(struct pd_sample_parser *parser);
