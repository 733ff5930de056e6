/*
 * sideband_decoder: the fields of the kernel's records about threads and maps. Texts are borrowed.
 */
#pragma once

#include "format/perfdata/events.h"
#include "format/perfdata/sideband.h"

/* The task and time in the trailer of one of the kernel's records, and the bytes before it. */
struct pd_cursor pd_take_trailer(const struct pd_event *event, struct pd_text bytes,
				 struct pd_record *record);
/* Of a FORK or EXIT: the task and its parent. False if the body is too short. */
bool pd_take_family(struct pd_cursor body, struct pd_record *record);
/* `body` follows the header. Sets the record's pid and tid. False if the body is too short. */
bool pd_take_mmap(struct perf_event_header header, struct pd_cursor body,
		  struct pd_mmap_fields *fields, struct pd_record *record);

static inline struct pd_inode pd_inode_of(const struct pd_mmap_fields *fields)
{
	return (struct pd_inode){ fields->major, fields->minor, fields->inode, fields->generation };
}
