#include "format/perfdata/sideband.h"

#include "format/perfdata/container.h"

#include "format/perfdata/sample_decoder.h"
#include "model/path.h"

#include <endian.h>
#include <limits.h>
#include <sys/mman.h>

bool pd_is_generated_code(const struct pd_mmap_fields *map)
{
	return map->protection & PROT_EXEC && (pd_path_is_anonymous(map->path) ||
					       (map->flags & MAP_SHARED && !map->build_id.length &&
						pd_text_ends(map->path, PD_TEXT(" (deleted)"))));
}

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

#define PPID_KEY "pd:ppid="
#define ARGV_KEY "pd:argv="
#define LONGEST_ARGV (48 << 10)

void pd_put_launch(struct pd_buf *buf, const struct pd_stamp *stamp, uint16_t misc,
		   struct pd_text name, int32_t ppid, const char *argv)
{
	size_t start = pd_begin_record(buf, PERF_RECORD_COMM, misc);

	put_pair(buf, stamp->pid, stamp->tid);
	pd_put_record_string(buf, name);
	if (ppid)
		pd_putf(buf, PPID_KEY "%d%c", ppid, 0);
	if (argv)
		pd_putf(buf, ARGV_KEY "%.*s%c", LONGEST_ARGV, argv, 0);
	pd_put_repeated(buf, 0, (start - buf->length) % PD_WORD);
	end_with_trailer(buf, stamp, start);
}

struct pd_launch pd_take_launch(struct pd_cursor name, struct pd_names *names)
{
	struct pd_launch launch = { 0 };
	uint64_t ppid;

	for (pd_take_string(&name); name.left;) {
		struct pd_text text = pd_take_string(&name);

		if (pd_take_prefix(&text, PD_TEXT(ARGV_KEY)))
			launch.argv = pd_intern_passing(names, text);
		else if (pd_take_prefix(&text, PD_TEXT(PPID_KEY)) &&
			 pd_parse_decimal(text, &ppid) && ppid <= INT32_MAX)
			launch.ppid = (int32_t)ppid;
	}
	return launch;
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

void pd_put_mmap2(struct pd_buf *buf, const struct pd_stamp *stamp,
		  const struct pd_mmap_fields *map)
{
	uint16_t misc = map->misc | (map->build_id.length ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	size_t start = pd_begin_record(buf, PERF_RECORD_MMAP2, misc);

	put_pair(buf, stamp->pid, stamp->tid);
	pd_put_u64(buf, map->start);
	pd_put_u64(buf, map->length);
	pd_put_u64(buf, map->offset);
	if (map->build_id.length) {
		uint32_t fingerprint = map->inode.number ? 0 : map->inode.generation;

		/*
		 * The kernel leaves the three bytes after the length zero, and perf ignores them.
		 */
		pd_put_u32(buf, htole32(map->build_id.length | fingerprint << 8));
		pd_put(buf, map->build_id.bytes, sizeof(map->build_id.bytes));
	} else {
		put_pair(buf, map->inode.major, map->inode.minor);
		pd_put_u64(buf, map->inode.number);
		pd_put_u64(buf, map->inode.generation);
	}
	put_pair(buf, map->protection, map->flags);
	pd_put_record_string(buf, map->path);
	end_with_trailer(buf, stamp, start);
}

void pd_put_switch(struct pd_buf *buf, const struct pd_stamp *stamp, enum pd_run_state state)
{
	size_t start = pd_begin_record(
		buf, PERF_RECORD_SWITCH,
		(state != PD_RUNNING ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
			(state == PD_PREEMPTED ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0));

	pd_put_trailer(buf, stamp);
	pd_end_record(buf, start);
}

enum {
	LONGEST_TEXT = PD_MAX_UPDATE_VALUE / 2 - 2 * PD_WORD,
};

void pd_put_update_string(struct pd_buf *buf, struct pd_text text)
{
	pd_put(buf, text.bytes,
	       text.length ? strnlen(text.bytes, PD_MIN(text.length, (size_t)LONGEST_TEXT)) : 0);
	pd_put_char(buf, 0);
}

void pd_put_info(struct pd_buf *buf, struct pd_text key, struct pd_text value)
{
	size_t start = pd_begin_update(buf, PD_UPDATE_INFO, 0);

	pd_put_update_string(buf, key);
	pd_put_update_string(buf, value);
	pd_end_record(buf, start);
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

struct pd_cursor pd_take_trailer(const struct pd_event *event, struct pd_text bytes,
				 struct pd_record *record)
{
	struct pd_cursor body =
		pd_cursor_over(pd_text_after(bytes, sizeof(struct perf_event_header)), false);
	const char *end = bytes.bytes + bytes.length;

	if (body.left < event->trailer_size)
		return (struct pd_cursor){ .at = end, .overrun = true };
	body.left -= event->trailer_size;
	if (event->trailer_time_at)
		record->time = PD_LOAD(uint64_t, end - event->trailer_time_at);
	if (event->trailer_cpu_at)
		record->cpu = pd_cpu_at(end - event->trailer_cpu_at);
	if (event->trailer_size && event->tid_at) {
		record->pid = PD_LOAD(int32_t, end - event->trailer_size);
		record->tid = PD_LOAD(int32_t, end - event->trailer_size + sizeof(int32_t));
	}
	return body;
}

bool pd_take_family(struct pd_cursor body, struct pd_record *record)
{
	record->pid = (int32_t)pd_take_u32(&body);
	record->parent.pid = (int32_t)pd_take_u32(&body);
	record->tid = (int32_t)pd_take_u32(&body);
	record->parent.tid = (int32_t)pd_take_u32(&body);
	if (record->time == PD_NO_TIME && body.left >= sizeof(uint64_t))
		record->time = pd_take_u64(&body);
	return !body.overrun;
}

/*
 * While any recorder asks for build-ids, older kernels leave that flag set for the others too. The
 * bytes tell: a device's major number lies where the length would, and its minor in the id.
 */
static bool holds_build_id(struct pd_cursor identity)
{
	enum {
		MD5 = 16,
		MINORS = 4096
	};
	size_t length = (uint8_t)pd_take(&identity, sizeof(uint32_t)).bytes[0];
	uint32_t minor = pd_take_u32(&identity);

	if (length == MD5 || length == PD_BUILD_ID_MAX)
		return true;
	return length && length < PD_BUILD_ID_MAX && (minor >= MINORS || !pd_take_u64(&identity));
}

static void take_identity(unsigned misc, struct pd_cursor *body, struct pd_mmap_fields *fields)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID && holds_build_id(*body)) {
		uint32_t word = le32toh(pd_take_u32(body));
		struct pd_text id = pd_take(body, PD_BUILD_ID_MAX);

		fields->build_id =
			pd_build_id_of(id.bytes, PD_MIN((size_t)(uint8_t)word, id.length));
		fields->inode.generation = word >> 8;
		return;
	}
	fields->inode.major = pd_take_u32(body);
	fields->inode.minor = pd_take_u32(body);
	fields->inode.number = pd_take_u64(body);
	fields->inode.generation = pd_take_u64(body);
}

bool pd_take_mmap(struct perf_event_header header, struct pd_cursor body,
		  struct pd_mmap_fields *fields, struct pd_record *record)
{
	*fields = (struct pd_mmap_fields){ .misc = header.misc };
	record->pid = (int32_t)pd_take_u32(&body);
	record->tid = (int32_t)pd_take_u32(&body);
	fields->start = pd_take_u64(&body);
	fields->length = pd_take_u64(&body);
	fields->offset = pd_take_u64(&body);
	if (header.type == PERF_RECORD_MMAP2) {
		take_identity(header.misc, &body, fields);
		fields->protection = pd_take_u32(&body);
		fields->flags = pd_take_u32(&body);
	}
	/* The first MMAP2 records, like all MMAP ones, say only whether they map data. */
	if (!fields->protection && !(header.misc & PERF_RECORD_MISC_MMAP_DATA))
		fields->protection = PROT_READ | PROT_EXEC;
	fields->path = pd_text_within(body.at, body.left);
	return !body.overrun;
}
