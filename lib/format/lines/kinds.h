/*
 * kinds: the word that starts each kind of line, and how many fields the line has at least.
 */
#pragma once

#include "format/lines/columns.h"

static const struct {
	char word[12];
	uint8_t fields;
} pd_line_kinds[PD_OPAQUE] = {
	[PD_SAMPLE] = { "sample", PD_COLUMN_STACK_IPS },
	[PD_START] = { "#pd", 2 },
	[PD_END] = { "#end", 1 },
	[PD_INFO] = { "#info", 3 },
	[PD_EVENT] = { "#event", 2 },
	[PD_BUILD_ID] = { "#buildid", 3 },
	[PD_INODE] = { "#inode", 6 },
	[PD_DROPPED] = { "#dropped", 4 },
	[PD_COMM] = { "comm", 6 },
	[PD_EXEC] = { "#exec", 5 },
	[PD_MMAP] = { "mmap", 11 },
	[PD_FORK] = { "fork", 7 },
	[PD_EXIT] = { "exit", 7 },
	[PD_LOST] = { "lost", 7 },
	[PD_SWITCH] = { "switch", 6 },
};
