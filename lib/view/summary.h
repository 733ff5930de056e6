/*
 * summary: what each input holds, in a few lines of a key, a tab and a value.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_summary_new(const struct pd_writing *writing);
