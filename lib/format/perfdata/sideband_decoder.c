#include "format/perfdata/sideband_decoder.h"

#include "format/perfdata/sample_decoder.h"

#include <sys/mman.h>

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

static void take_identity(unsigned misc, struct pd_cursor *body, struct pd_mmap_fields *fields)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		size_t length = (uint8_t)pd_take(body, sizeof(uint32_t)).bytes[0];
		struct pd_text id = pd_take(body, PD_BUILD_ID_MAX);

		fields->build_id = pd_build_id_of(id.bytes, PD_MIN(length, id.length));
		return;
	}
	fields->major = pd_take_u32(body);
	fields->minor = pd_take_u32(body);
	fields->inode = pd_take_u64(body);
	fields->generation = pd_take_u64(body);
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
