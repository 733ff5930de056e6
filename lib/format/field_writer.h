/*
 * field_writer: each sample's fields on one line, separated by tabs or as a JSON object.
 */
#pragma once

#include "format/format.h"

/* The fields in a comma-separated list. */
struct pd_sink *pd_field_writer_new(const struct pd_writing *writing, const char *list);
/* All that a line shows. */
struct pd_sink *pd_json_writer_new(const struct pd_writing *writing);
