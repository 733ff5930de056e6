/*
 * bare_samples: the short cut for sample lines that have no stack and no name=value fields.
 *
 * Such a line leaves a stencil. Later lines that differ from it only in their symbols, and in the
 * digits of their times, periods and addresses, are parsed without being split, several in a row.
 * Any other line, good or bad, is left to sample_parser. A zeroed struct is empty.
 */
#pragma once

#include "format/lines/sample_parser.h"

struct pd_bare_samples {
	struct pd_bunch bunch;
	struct pd_bare_line {
		struct pd_text text, symbol;
		const struct pd_stencil *stencil;
		const struct pd_recent_name *symbol_slot; /* NULL if there is none to look up */
	} lines[PD_LARGEST_BUNCH];
	size_t given;
	struct pd_stencil *stencils;
	bool are_likely;            /* to come next */
	uint32_t pause, next_pause; /* in lines, while stencils do not pay */
};

/* Takes note of a sound sample that was just split and parsed. */
void pd_bare_samples_learn(struct pd_bare_samples *samples, const struct pd_columns *columns,
			   const struct pd_record *record);
/*
 * Worth calling only while `are_likely` is set. Replaces the bunch with the first lines of a clean
 * text, which it borrows. Returns the bytes that those take.
 */
size_t pd_bare_samples_parse(struct pd_bare_samples *samples, const struct pd_sample_parser *parser,
			     const struct pd_columns *columns, struct pd_text text);
void pd_bare_samples_release(struct pd_bare_samples *samples);

/* There must be one left. Its symbol is interned only now, so that names keep their order. */
PD_INLINE struct pd_record *pd_bare_samples_next(struct pd_bare_samples *samples,
						 struct pd_columns *columns)
{
	const struct pd_bare_line *line = &samples->lines[samples->given];
	struct pd_record *record = &samples->bunch.records[samples->given++];

	if (line->symbol_slot)
		record->sample.symbol = PD_LIKELY(pd_is_spelled(line->symbol_slot, line->symbol))
						? line->symbol_slot->name
						: pd_name_in_line(columns, line->symbol);
	return record;
}
