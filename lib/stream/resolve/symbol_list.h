/*
 * symbol_list: writes a line for each function in the files that a stream maps, sampled or not: its
 * symbol, a tab, and the file's path.
 */
#pragma once

#include "debuginfo/symbol_options.h"
#include "format/format.h"

/* NULL, having failed the diag, if a file or directory named in the options cannot be used. */
struct pd_sink *pd_symbol_list_new(const struct pd_writing *writing,
				   const struct pd_symbol_options *options);
