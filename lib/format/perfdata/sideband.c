#include "format/perfdata/sideband.h"

#include <limits.h>

size_t pd_begin_record(struct pd_buf *buf, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };

	pd_put(buf, &header, sizeof(header));
	return buf->length - sizeof(header);
}

void pd_end_record(struct pd_buf *buf, size_t start)
{
	pd_put_repeated(buf, 0, (start - buf->length) & 7);
	uint16_t size = buf->length - start;

	memcpy(buf->bytes + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

void pd_put_record_string(struct pd_buf *buf, struct pd_text text)
{
	text.length = PD_MIN(text.length, (size_t)PATH_MAX - 1);
	pd_put_text(buf, text);
	pd_put_repeated(buf, 0, 8 - text.length % 8);
}

static void put_pair(struct pd_buf *buf, uint32_t first, uint32_t second)
{
	pd_put_u32(buf, first);
	pd_put_u32(buf, second);
}

void pd_put_trailer(struct pd_buf *buf, const struct pd_stamp *stamp)
{
	if (stamp->sample_type & PERF_SAMPLE_TID)
		put_pair(buf, stamp->pid, stamp->tid);
	if (stamp->sample_type & PERF_SAMPLE_TIME)
		pd_put_u64(buf, stamp->time);
	if (stamp->sample_type & PERF_SAMPLE_ID)
		pd_put_u64(buf, stamp->id);
	if (stamp->sample_type & PERF_SAMPLE_STREAM_ID)
		pd_put_u64(buf, stamp->id);
	if (stamp->sample_type & PERF_SAMPLE_CPU)
		put_pair(buf, stamp->cpu, 0);
	if (stamp->sample_type & PERF_SAMPLE_IDENTIFIER)
		pd_put_u64(buf, stamp->id);
}

static void end_with_trailer(struct pd_buf *buf, const struct pd_stamp *stamp, size_t start)
{
	pd_put_trailer(buf, stamp);
	pd_end_record(buf, start);
}

void pd_put_comm(struct pd_buf *buf, const struct pd_stamp *stamp, uint16_t misc,
		 struct pd_text name)
{
	size_t start = pd_begin_record(buf, PERF_RECORD_COMM, misc);

	put_pair(buf, stamp->pid, stamp->tid);
	pd_put_record_string(buf, name);
	end_with_trailer(buf, stamp, start);
}

void pd_put_task(struct pd_buf *buf, const struct pd_stamp *stamp, uint32_t type, uint16_t misc,
		 uint32_t parent_pid, uint32_t parent_tid)
{
	size_t start = pd_begin_record(buf, type, misc);

	put_pair(buf, stamp->pid, parent_pid);
	put_pair(buf, stamp->tid, parent_tid);
	pd_put_u64(buf, stamp->time);
	end_with_trailer(buf, stamp, start);
}

static void put_range(struct pd_buf *buf, const struct pd_stamp *stamp,
		      const struct pd_mmap_fields *map)
{
	put_pair(buf, stamp->pid, stamp->tid);
	pd_put_u64(buf, map->start);
	pd_put_u64(buf, map->length);
	pd_put_u64(buf, map->offset);
}

void pd_put_mmap(struct pd_buf *buf, const struct pd_stamp *stamp, const struct pd_mmap_fields *map)
{
	size_t start = pd_begin_record(buf, PERF_RECORD_MMAP, map->misc);

	put_range(buf, stamp, map);
	pd_put_record_string(buf, map->path);
	end_with_trailer(buf, stamp, start);
}

void pd_put_mmap2(struct pd_buf *buf, const struct pd_stamp *stamp,
		  const struct pd_mmap_fields *map)
{
	uint16_t misc = map->misc | (map->build_id.length ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	size_t start = pd_begin_record(buf, PERF_RECORD_MMAP2, misc);

	put_range(buf, stamp, map);
	if (map->build_id.length) {
		pd_put(buf, (uint8_t[4]){ map->build_id.length }, 4);
		pd_put(buf, map->build_id.bytes, sizeof(map->build_id.bytes));
	} else {
		put_pair(buf, map->major, map->minor);
		pd_put_u64(buf, map->inode);
		pd_put_u64(buf, map->generation);
	}
	put_pair(buf, map->protection, map->flags);
	pd_put_record_string(buf, map->path);
	end_with_trailer(buf, stamp, start);
}

void pd_put_lost(struct pd_buf *buf, const struct pd_stamp *stamp, uint64_t count)
{
	size_t start = pd_begin_record(buf, PERF_RECORD_LOST, 0);

	pd_put_u64(buf, stamp->id);
	pd_put_u64(buf, count);
	end_with_trailer(buf, stamp, start);
}

size_t pd_begin_update(struct pd_buf *buf, uint64_t kind, uint64_t event_id)
{
	size_t start = pd_begin_record(buf, PD_RECORD_EVENT_UPDATE, 0);

	pd_put_u64(buf, kind);
	pd_put_u64(buf, event_id);
	return start;
}
