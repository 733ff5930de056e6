/*
 * header: reads the start of a perf.data and, in file layout, all the sections but the records.
 */
#pragma once

#include "format/perfdata/recording.h"

struct pd_layout {
	uint64_t data_end; /* the offset at which the records stop, or PD_TO_THE_END */
	uint64_t end;      /* of the last section; 0 in pipe layout */
	bool may_grow;     /* no feature table follows the records, so more records may */
};

/* Leaves the source at the first record. False if no records can be read. */
bool pd_read_header(struct pd_recording *recording, struct pd_layout *layout);
/* Whether the file is the `data` of a directory recording, whose samples lie beside it. */
bool pd_heads_directory(const char *path);
/*
 * For a look at a regular file before it is read. Returns its descriptor, or -1 unless it has
 * today's header in this machine's byte order.
 */
int pd_open_native_file(const char *path, struct pd_file_header *header, struct stat *status);
