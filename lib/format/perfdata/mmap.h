/*
 * mmap: the fields of an MMAP or MMAP2 record, whose path is borrowed from it.
 */
#pragma once

#include "base/cursor.h"
#include "format/perfdata/sideband.h"
#include "model/record.h"

/* `body` follows the header. Sets the record's pid and tid. False if the body is too short. */
bool pd_take_mmap(struct perf_event_header header, struct pd_cursor body,
		  struct pd_mmap_fields *fields, struct pd_record *record);

static inline struct pd_inode pd_inode_of(const struct pd_mmap_fields *fields)
{
	return (struct pd_inode){ fields->major, fields->minor, fields->inode, fields->generation };
}
