#include "format/perfdata/rebuilds.h"

#include "format/perfdata/swap.h"

struct place {
	pd_name path;
	uint32_t major, minor;
};

struct pd_last_build {
	struct pd_inode inode;
	uint64_t time;
};

static void note_mapping(struct pd_rebuilds *rebuilds, struct pd_recording *recording,
			 struct pd_text bytes)
{
	struct pd_text body = pd_text_after(bytes, sizeof(struct perf_event_header));
	struct pd_mmap_fields fields;
	struct pd_record task;

	if (!pd_take_mmap(pd_header_of(bytes), pd_cursor_over(body, false), &fields, &task))
		return;
	struct place place = { pd_intern(recording->names, fields.path), fields.major,
			       fields.minor };

	if (!fields.inode || pd_map_get(&recording->listings, place.path) < 2)
		return;
	struct pd_last_build *last =
		PD_SLOT(rebuilds->last, pd_keyset_add(&rebuilds->places, &place, sizeof(place)));
	uint64_t time = pd_any_time_of(&recording->events, bytes);

	if (time >= last->time)
		*last = (struct pd_last_build){ pd_inode_of(&fields), time };
}

void pd_rebuilds_scan(struct pd_rebuilds *rebuilds, struct pd_recording *recording,
		      const struct pd_framer *framer)
{
	PD_LOCAL(pd_buf) native = { 0 };
	struct pd_diag silent = { 0 };
	struct pd_source source = *framer->source;
	PD_LOCAL(pd_framer) ahead = { .source = &source, .end = framer->end, .swap = framer->swap };
	struct pd_bytes record;

	source.diag = &silent;
	while (source.mapping.bytes && recording->events.list.count &&
	       pd_framer_next(&ahead, &record)) {
		if (pd_type_of(record.text, ahead.swap) != PERF_RECORD_MMAP2)
			continue;
		if (ahead.swap)
			record.text = pd_swap_record(&native, &recording->events, record.text);
		note_mapping(rebuilds, recording, record.text);
		pd_source_forget(&source, source.window.bytes);
	}
}

bool pd_rebuilds_hold(const struct pd_rebuilds *rebuilds, pd_name path,
		      const struct pd_inode *inode)
{
	struct place place = { path, inode->major, inode->minor };
	uint32_t index = pd_keyset_find(&rebuilds->places, &place, sizeof(place));

	return index != PD_NO_KEY && inode->number &&
	       pd_inode_differs(inode, &rebuilds->last.items[index].inode);
}

void pd_rebuilds_release(struct pd_rebuilds *rebuilds)
{
	pd_keyset_release(&rebuilds->places);
	free(rebuilds->last.items);
}
