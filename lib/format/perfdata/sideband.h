/*
 * sideband: encodes and decodes the kernel's records about threads and memory mappings.
 *
 * A put function appends a record to the caller's buffer, and truncates names at PATH_MAX. A take
 * function borrows the names from the record.
 */
#pragma once

#include "format/perfdata/events.h"

/*
 * The task that a record is about, and its trailer. With time 0, it takes effect as soon as it is
 * read.
 */
struct pd_stamp {
	/* Of the event that `id` names (0: the first); 0 if that lacks sample_id_all. */
	uint64_t sample_type;
	uint32_t pid, tid, cpu;
	uint64_t time, id;
};

struct pd_mmap_fields {
	uint16_t misc; /* the cpumode, and PERF_RECORD_MISC_MMAP_DATA */
	uint64_t start, length, offset;
	struct pd_text path;
	/* MMAP2 alone. A build-id, if there is one, takes the place of device and inode. */
	struct pd_build_id build_id;
	struct pd_inode inode;
	uint32_t protection, flags;
};

/*
 * Whether it is anonymous executable memory, or a shared view of an unnamed file, as JITs use to
 * obey W^X.
 */
bool pd_is_generated_code(const struct pd_mmap_fields *map);

/*
 * A COMM record that also says how the process was started, if `ppid` is not 0 or `argv` is not
 * NULL. They follow the name as the strings "pd:ppid=N" and "pd:argv=TEXT", where perf ignores them
 * and they stay in time order.
 */
void pd_put_launch(struct pd_buf *buf, const struct pd_stamp *stamp, uint16_t misc,
		   struct pd_text name, int32_t ppid, const char *argv);
/* `type` is PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void pd_put_task(struct pd_buf *buf, const struct pd_stamp *stamp, uint32_t type, uint16_t misc,
		 uint32_t parent_pid, uint32_t parent_tid);
void pd_put_mmap2(struct pd_buf *buf, const struct pd_stamp *stamp,
		  const struct pd_mmap_fields *map);
void pd_put_switch(struct pd_buf *buf, const struct pd_stamp *stamp, enum pd_run_state state);
void pd_put_info(struct pd_buf *buf, struct pd_text key, struct pd_text value);
void pd_put_lost(struct pd_buf *buf, const struct pd_stamp *stamp, uint64_t count);

/* For any other record: begin, append the body and perhaps a trailer, and end, which pads to 8. */
size_t pd_begin_record(struct pd_buf *buf, uint32_t type, uint16_t misc);
size_t pd_begin_update(struct pd_buf *buf, uint64_t kind, uint64_t event_id);
void pd_put_record_string(struct pd_buf *buf, struct pd_text text);
void pd_put_update_string(struct pd_buf *buf, struct pd_text text);
void pd_put_trailer(struct pd_buf *buf, const struct pd_stamp *stamp);
void pd_end_record(struct pd_buf *buf, size_t start);

/* Reads the task and time from a kernel record's trailer, and returns the bytes before it. */
struct pd_cursor pd_take_trailer(const struct pd_event *event, struct pd_text bytes,
				 struct pd_record *record);
/* `name` starts at the name in a COMM record, and runs to the end of its body. */
struct pd_launch pd_take_launch(struct pd_cursor name, struct pd_names *names);
/* Of a FORK or EXIT: the task and its parent. False if the body is too short. */
bool pd_take_family(struct pd_cursor body, struct pd_record *record);
/* `body` follows the header. Sets the record's pid and tid. False if the body is too short. */
bool pd_take_mmap(struct perf_event_header header, struct pd_cursor body,
		  struct pd_mmap_fields *fields, struct pd_record *record);

/* Of a switch record. Before Linux 4.17, a thread that was preempted reads as blocked. */
static inline enum pd_run_state pd_run_state_of_misc(uint16_t misc)
{
	return !(misc & PERF_RECORD_MISC_SWITCH_OUT)        ? PD_RUNNING
	       : misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PD_PREEMPTED
							    : PD_BLOCKED;
}
