/*
 * json: each sample as one JSON object on one line, with the names and values of its fields.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_json_writer_new(const struct pd_writing *writing);
