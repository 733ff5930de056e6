/*
 * field_writer: writes each sample's fields on one line, tab-separated or as a JSON object.
 */
#pragma once

#include "format/format.h"

enum pd_field_layout {
	PD_TABBED,
	PD_TABBED_WITH_HEADER,
	PD_JSON_OBJECTS,
};

/* Writes the fields named in a comma-separated list. */
struct pd_sink *pd_field_writer_new(const struct pd_writing *writing, const char *list,
				    enum pd_field_layout layout);
/* Writes everything that a line would show, as JSON. */
struct pd_sink *pd_json_writer_new(const struct pd_writing *writing);
