/*
 * picker: chosen fields of each sample, as its line would show them.
 */
#pragma once

#include "format/format.h"

/* `list` is comma-separated, and borrowed. */
struct pd_sink *pd_picker_new(const struct pd_writing *writing, const char *list);
