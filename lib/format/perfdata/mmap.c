#include "format/perfdata/mmap.h"

#include <sys/mman.h>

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
