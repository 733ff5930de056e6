/*
 * field_list: a line for each field, with its name, type and meaning separated by tabs.
 */
#pragma once

#include "format/format.h"

/* Finished with no records, it lists all that pd knows; else those that its input can have. */
struct pd_sink *pd_field_list_new(const struct pd_writing *writing);
