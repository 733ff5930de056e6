/*
 * reader: the records of one input that holds lines.
 *
 * It gives PD_START first, whether or not the input has a #pd line, and a PD_END for each
 * PD_START unless the input was cut or malformed. The caller owns the reader and the source.
 */
#pragma once

#include "base/source.h"
#include "model/record.h"

struct pd_lines_reader *pd_lines_reader_new(struct pd_source *source, unsigned needs,
					    struct pd_names *names);
void pd_lines_reader_free(struct pd_lines_reader *reader);
PD_DEFINE_AUTO(pd_lines_reader)

/* NULL at the end, or after a failure. */
struct pd_record *pd_lines_next(struct pd_lines_reader *reader);

/* Whether the text starts with a line of a known kind, blank lines and comments aside. */
bool pd_starts_as_lines(struct pd_text text);
