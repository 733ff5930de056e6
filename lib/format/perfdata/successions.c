#include "format/perfdata/successions.h"

#include "format/perfdata/sample_decoder.h"
#include "format/perfdata/sideband.h"
#include "model/path.h"

struct pd_unread {
	struct pd_source source;
	uint64_t end;
};

struct start {
	uint32_t pid;
	uint64_t time;
};

struct history {
	PD_VEC(struct start) starts;
	struct pd_map last_code; /* by pid: when generated code was last mapped */
};

/* A file of the other byte order is another host's, whose maps are not here. */
void pd_successions_add(struct pd_successions *successions, const struct pd_framer *framer)
{
	if (framer->source->mapping.bytes && !framer->swap)
		PD_PUSH(successions->unread, (struct pd_unread){ *framer->source, framer->end });
}

static void note(struct history *history, const struct pd_events *events, struct pd_text bytes)
{
	struct perf_event_header header = pd_header_of(bytes);
	struct pd_cursor body = pd_cursor_over(pd_text_after(bytes, sizeof(header)), false);
	struct pd_record task = pd_record_of(PD_OPAQUE);
	uint64_t time = pd_any_time_of(events, bytes);
	struct pd_mmap_fields map;

	if (time == PD_NO_TIME)
		return;
	if (header.type == PERF_RECORD_FORK) {
		if (pd_take_family(body, &task) && task.pid == task.tid)
			PD_PUSH(history->starts, (struct start){ task.pid, time });
	} else if (header.type == PERF_RECORD_COMM) {
		if (header.misc & PERF_RECORD_MISC_COMM_EXEC)
			PD_PUSH(history->starts, (struct start){ pd_take_u32(&body), time });
	} else if (pd_take_mmap(header, body, &map, &task) && pd_is_generated_code(&map) &&
		   time > pd_map_get(&history->last_code, (uint32_t)task.pid)) {
		pd_map_set(&history->last_code, (uint32_t)task.pid, time);
	}
}

static void read_ahead(struct history *history, const struct pd_events *events,
		       struct pd_unread *unread)
{
	struct pd_diag silent = { 0 };
	PD_LOCAL(pd_framer) ahead = pd_framer_over(&unread->source, unread->end, false);

	unread->source.diag = &silent;
	for (struct pd_bytes record; pd_framer_next(&ahead, &record);) {
		uint32_t type = pd_type_of(record.text, false);

		if (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM ||
		    type == PERF_RECORD_MMAP2)
			note(history, events, record.text);
		pd_source_forget(&unread->source, unread->source.window.bytes);
	}
}

static bool is_succeeded(struct pd_successions *successions, const struct pd_events *events,
			 int32_t pid, uint64_t time)
{
	struct history history = { 0 };

	PD_EACH (unread, successions->unread)
		read_ahead(&history, events, unread);
	successions->unread.count = 0;
	PD_EACH (start, history.starts)
		if (start->time <= pd_map_get(&history.last_code, start->pid) &&
		    start->time > pd_map_get(&successions->last_starts, start->pid))
			pd_map_set(&successions->last_starts, start->pid, start->time);
	free(history.starts.items);
	pd_map_release(&history.last_code);
	return time < pd_map_get(&successions->last_starts, (uint32_t)pid);
}

void pd_successions_mark(struct pd_successions *successions, struct pd_recording *recording)
{
	struct pd_record *last = &recording->announced.items[recording->announced.count - 1];
	int32_t pid;

	if (last->kind == PD_MMAP && !last->mmap.build_id.length &&
	    pd_path_is_jit(pd_name_text(recording->names, last->mmap.path), &pid) &&
	    is_succeeded(successions, &recording->events, pid, last->time))
		last->mmap.build_id = PD_BUILD_ID_GONE;
}

void pd_successions_release(struct pd_successions *successions)
{
	free(successions->unread.items);
	pd_map_release(&successions->last_starts);
}
