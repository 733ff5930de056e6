/*
 * To keep memory flat there are two passes. The first finds the pids for which a program may have
 * started after code was generated. The second compares times for those few.
 */
#include "format/perfdata/successions.h"

#include "format/perfdata/sample_decoder.h"
#include "format/perfdata/sideband.h"
#include "model/path.h"

#include <inttypes.h>
#include <unistd.h>

#define PATIENCE (PD_NANOSECONDS / 4) /* for the writer of a pipe, in each search */

enum {
	PID_BITS = 1 << 22, /* the kernel's limit; larger pids share a bit */
	FURTHEST_IN_PIPE = 64 << 20,
};

struct pd_unread {
	struct pd_source source;
	uint64_t end;
};

/* The start of a program, or a mapping of generated code. */
struct step {
	uint32_t pid;
	bool is_start;
	uint64_t time;
};

struct search {
	const struct pd_events *events;
	void (*note)(struct search *search, struct step step);

	uint8_t *has_code; /* a bit for each pid */
	/* By pid, for this round and the one before. Older starts precede all later records. */
	struct pd_map recent_starts[2];
	struct pd_map suspects;

	PD_VEC(struct step) starts;
	struct pd_map last_code; /* by pid: when generated code was last mapped */
};

static void search_release(struct search *search)
{
	free(search->has_code);
	pd_map_release(&search->recent_starts[0]);
	pd_map_release(&search->recent_starts[1]);
	pd_map_release(&search->suspects);
	free(search->starts.items);
	pd_map_release(&search->last_code);
}

/* A file of the other byte order is another host's, whose maps are not here. */
void pd_successions_add(struct pd_successions *successions, const struct pd_framer *framer)
{
	if (framer->swap)
		return;
	if (framer->source->mapping.bytes)
		PD_PUSH(successions->unread, (struct pd_unread){ *framer->source, framer->end });
	else
		successions->pipe = framer->source;
}

static void raise_to(struct pd_map *times, struct step step)
{
	if (step.time > pd_map_get(times, step.pid))
		pd_map_set(times, step.pid, step.time);
}

static void note_suspect(struct search *search, struct step step)
{
	uint8_t *byte = &search->has_code[step.pid % PID_BITS / 8], bit = 1 << step.pid % 8;
	bool follows_code =
		step.is_start ? *byte & bit
			      : step.time < pd_map_get(&search->recent_starts[0], step.pid) ||
					step.time < pd_map_get(&search->recent_starts[1], step.pid);

	if (follows_code)
		pd_map_set(&search->suspects, step.pid, true);
	if (step.is_start)
		raise_to(&search->recent_starts[0], step);
	else
		*byte |= bit;
}

static void note_time(struct search *search, struct step step)
{
	if (!pd_map_get(&search->suspects, step.pid))
		return;
	if (step.is_start)
		PD_PUSH(search->starts, step);
	else
		raise_to(&search->last_code, step);
}

static void note_record(struct search *search, struct pd_text bytes)
{
	struct perf_event_header header = pd_header_of(bytes);
	struct pd_cursor body = pd_cursor_over(pd_text_after(bytes, sizeof(header)), false);
	struct pd_record task = pd_record_of(PD_OPAQUE);
	uint64_t time = pd_any_time_of(search->events, bytes);
	struct pd_mmap_fields map;

	if (time == PD_NO_TIME)
		return;
	if (header.type == PERF_RECORD_FORK) {
		if (pd_take_family(body, &task) && task.pid == task.tid)
			search->note(search, (struct step){ task.pid, true, time });
	} else if (header.type == PERF_RECORD_COMM) {
		if (header.misc & PERF_RECORD_MISC_COMM_EXEC)
			search->note(search, (struct step){ pd_take_u32(&body), true, time });
	} else if (pd_take_mmap(header, body, &map, &task) && pd_is_generated_code(&map)) {
		search->note(search, (struct step){ task.pid, false, time });
	}
}

static void end_round(struct search *search)
{
	pd_map_release(&search->recent_starts[1]);
	search->recent_starts[1] = search->recent_starts[0];
	search->recent_starts[0] = (struct pd_map){ 0 };
}

static void read_ahead(struct search *search, struct pd_unread unread)
{
	struct pd_diag silent = { 0 };
	PD_LOCAL(pd_framer) ahead = pd_framer_over(&unread.source, unread.end, false);

	unread.source.diag = &silent;
	for (struct pd_bytes record; pd_framer_next_other(&ahead, &record);) {
		uint32_t type = pd_type_of(record.text, false);

		if (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM ||
		    type == PERF_RECORD_MMAP2)
			note_record(search, record.text);
		else if (type == PD_RECORD_FINISHED_ROUND)
			end_round(search);
	}
}

/* `code` is the mapping that raised the question. */
static void search_unread(struct pd_successions *successions, const struct pd_events *events,
			  struct step code)
{
	PD_LOCAL(search) search = { .events = events,
				    .note = note_suspect,
				    .has_code = pd_alloc(PID_BITS / 8, 1) };

	note_suspect(&search, code);
	PD_EACH (unread, successions->unread)
		read_ahead(&search, *unread);
	search.note = note_time;
	PD_EACH (unread, successions->unread)
		if (search.suspects.count)
			read_ahead(&search, *unread);
	successions->unread.count = 0;
	PD_EACH (start, search.starts)
		if (start->time <= pd_map_get(&search.last_code, start->pid))
			raise_to(&successions->last_starts, *start);
}

static void add_bytes(struct pd_successions *successions, const char *start, const char *end)
{
	struct pd_source source = { .name = "", .window = { start, end - start }, .ended = true };

	PD_PUSH(successions->unread, (struct pd_unread){ source, PD_TO_THE_END });
}

static void read_pipe_ahead(struct pd_successions *successions, const struct pd_order *order)
{
	struct pd_source *pipe = successions->pipe;

	pd_source_read_ahead(pipe, FURTHEST_IN_PIPE, PATIENCE, &successions->retired);
	PD_EACH (next, order->heap)
		add_bytes(successions, next->run->at, next->run->end);
	if (order->open.run)
		add_bytes(successions, order->open.run->at, order->open.run->end);
	add_bytes(successions, pipe->window.bytes, pipe->window.bytes + pipe->window.length);
	successions->next_search =
		pipe->ended ? UINT64_MAX
			    : pipe->offset + 1 +
				      PD_MIN(pipe->window.length, (size_t)FURTHEST_IN_PIPE / 2);
}

/* Only then is it worth the wait. A running process can be checked against its map directly. */
static bool has_left_a_map(int32_t pid, struct pd_text map)
{
	PD_AUTO_FREE char *process = pd_format("/proc/%" PRId32, pid);

	return !access(map.bytes, F_OK) && access(process, F_OK);
}

void pd_successions_mark(struct pd_successions *successions, struct pd_recording *recording,
			 const struct pd_order *order)
{
	struct pd_record *last = &recording->announced.items[recording->announced.count - 1];
	int32_t pid;

	if (last->kind != PD_MMAP || last->mmap.build_id.length)
		return;
	struct pd_text path = pd_name_text(recording->names, last->mmap.path);

	if (!pd_path_is_jit(path, &pid))
		return;
	if (successions->pipe && successions->pipe->offset >= successions->next_search &&
	    has_left_a_map(pid, path))
		read_pipe_ahead(successions, order);
	if (successions->unread.count)
		search_unread(successions, &recording->events,
			      (struct step){ pid, false, last->time });
	if (last->time < pd_map_get(&successions->last_starts, (uint32_t)pid))
		last->mmap.build_id = PD_BUILD_ID_GONE;
}

void pd_successions_release(struct pd_successions *successions)
{
	free(successions->unread.items);
	pd_map_release(&successions->last_starts);
	pd_buf_release(&successions->retired);
}
