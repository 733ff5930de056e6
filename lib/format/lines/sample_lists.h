/*
 * sample_lists: parses the lists in a `sample` line, which are its stack and its name=value fields.
 *
 * The sample borrows from the line and from the parser. Faults are left in `columns`.
 */
#pragma once

#include "format/lines/sample_parser.h"

void pd_parse_sample_stack(struct pd_sample_parser *parser, struct pd_columns *columns,
			   struct pd_sample *sample);
/* Call it after the stack is parsed. Registers and a copied stack are read only if `whole`. */
void pd_parse_sample_extras(struct pd_sample_parser *parser, struct pd_columns *columns, bool whole,
			    struct pd_sample *sample);
