#include "format/perfdata/task_records.h"

#include "format/perfdata/sample_decoder.h"
#include "format/perfdata/sideband.h"
#include "format/perfdata/swap.h"
#include "model/info.h"
#include "model/path.h"

#include <inttypes.h>
#include <sys/mman.h>

enum {
	OLD_PAGE_SIZE = 4096,
	HUGE_PAGES = 0x40000, /* MAP_HUGETLB, as most architectures number it */
	RUNNING = 1,
};

/* A path on a device. */
struct place {
	pd_name path;
	uint32_t major, minor;
};

struct last_build {
	struct pd_inode inode;
	uint64_t time;
};

struct announced {
	struct pd_inode inode;
	uint32_t sweeps; /* of the names; after another, the machine may have forgotten it */
};

struct pd_task_records {
	struct pd_recording *recording;
	PD_VEC(struct announced) inodes; /* the last for each path */
	struct pd_keyset places;
	PD_VEC(struct last_build) last_builds; /* by place */

	uint64_t lost_in_rings;
	PD_VEC(struct pd_absent) lost_totals; /* as the recorder read its counters at the end */
	struct pd_map throttled_since;        /* by counter; a time, or RUNNING */
	uint64_t throttle_count, throttled_time;
	uint64_t first_throttle, last_throttle;
	uint64_t cut_map_lists, filtered_by_bpf;
	uint64_t trace_pieces, truncated_pieces, partial_pieces, collided_pieces;
};

struct pd_task_records *pd_task_records_new(struct pd_recording *recording)
{
	struct pd_task_records *tasks = PD_NEW(pd_task_records);

	tasks->recording = recording;
	return tasks;
}

void pd_task_records_free(struct pd_task_records *tasks)
{
	free(tasks->inodes.items);
	pd_keyset_release(&tasks->places);
	free(tasks->last_builds.items);
	free(tasks->lost_totals.items);
	pd_map_release(&tasks->throttled_since);
	free(tasks);
}

static void note_mapping(struct pd_task_records *tasks, struct pd_text bytes)
{
	struct pd_text body = pd_text_after(bytes, sizeof(struct perf_event_header));
	struct pd_mmap_fields fields;
	struct pd_record task;

	if (!pd_take_mmap(pd_header_of(bytes), pd_cursor_over(body, false), &fields, &task))
		return;
	struct place place = { pd_intern(tasks->recording->names, fields.path), fields.inode.major,
			       fields.inode.minor };

	if (!fields.inode.number || pd_map_get(&tasks->recording->listings, place.path) < 2)
		return;
	struct last_build *last =
		PD_SLOT(tasks->last_builds, pd_keyset_add(&tasks->places, &place, sizeof(place)));
	uint64_t time = pd_any_time_of(&tasks->recording->events, bytes);

	if (time >= last->time)
		*last = (struct last_build){ fields.inode, time };
}

void pd_task_records_find_rebuilds(struct pd_task_records *tasks, const struct pd_framer *framer)
{
	PD_LOCAL(pd_buf) native = { 0 };
	struct pd_diag silent = { 0 };
	struct pd_source source = *framer->source;
	PD_LOCAL(pd_framer) ahead = pd_framer_over(&source, framer->end, framer->swap);
	struct pd_bytes record;

	source.diag = &silent;
	while (source.mapping.bytes && tasks->recording->events.list.count &&
	       pd_framer_next_other(&ahead, &record)) {
		if (pd_type_of(record.text, ahead.swap) != PERF_RECORD_MMAP2)
			continue;
		if (ahead.swap)
			record.text =
				pd_swap_record(&native, &tasks->recording->events, record.text);
		note_mapping(tasks, record.text);
	}
}

/* Whether another file later took this one's place. */
static bool was_rebuilt(const struct pd_task_records *tasks, pd_name path,
			const struct pd_inode *inode)
{
	struct place place = { path, inode->major, inode->minor };
	uint32_t index = pd_keyset_find(&tasks->places, &place, sizeof(place));

	return index != PD_NO_KEY && inode->number &&
	       pd_inode_differs(inode, &tasks->last_builds.items[index].inode);
}

static void announce_exec(struct pd_task_records *tasks, const struct pd_record *cause)
{
	struct pd_record *exec = pd_recording_announce(tasks->recording, PD_EXEC);

	exec->time = cause->time;
	exec->cpu = cause->cpu;
	exec->pid = cause->pid;
	exec->tid = cause->tid;
}

static pd_name take_name(struct pd_task_records *tasks, struct pd_cursor *body)
{
	return pd_intern_passing(tasks->recording->names, pd_text_within(body->at, body->left));
}

static bool take_comm(struct pd_task_records *tasks, unsigned misc, struct pd_cursor body,
		      struct pd_record *record)
{
	record->kind = PD_COMM;
	record->pid = (int32_t)pd_take_u32(&body);
	record->tid = (int32_t)pd_take_u32(&body);
	if (body.overrun)
		return false;
	record->comm = take_name(tasks, &body);
	record->launch = pd_take_launch(body, tasks->recording->names);
	if (misc & PERF_RECORD_MISC_COMM_EXEC)
		announce_exec(tasks, record);
	return true;
}

static void announce_inode(struct pd_task_records *tasks, pd_name path, struct pd_inode inode)
{
	struct announced *last = PD_SLOT(tasks->inodes, path);
	uint32_t sweeps = tasks->recording->names->sweeps;

	if (!memcmp(&last->inode, &inode, sizeof(inode)) &&
	    (!inode.number || last->sweeps == sweeps))
		return;
	struct pd_record *record = pd_recording_announce(tasks->recording, PD_INODE);

	record->file.path = path;
	record->file.inode = inode;
	*last = (struct announced){ inode, sweeps };
}

static void settle_user_mapping(struct pd_task_records *tasks, const struct pd_mmap_fields *fields,
				struct pd_record *record)
{
	struct pd_mmap *mmap = &record->mmap;

	/* Until 2010 the kernel counted the offset in pages. */
	if (tasks->recording->is_first_format && mmap->offset % OLD_PAGE_SIZE)
		mmap->offset *= OLD_PAGE_SIZE;
	if (pd_path_is_anonymous(fields->path) || pd_is_generated_code(fields) ||
	    fields->flags & HUGE_PAGES) {
		if (fields->protection & PROT_EXEC) {
			mmap->path = pd_jit_path(tasks->recording->names, record->pid);
			mmap->may_be_copy = mmap->offset != PD_OFFSET_OF_NO_COPY;
			/* The kernel gives the address at which such memory was made. */
			mmap->was_moved = mmap->offset && mmap->offset != mmap->start;
			mmap->offset = mmap->start;
		}
	} else if (was_rebuilt(tasks, mmap->path, &fields->inode)) {
		mmap->build_id = PD_BUILD_ID_GONE;
	} else {
		announce_inode(tasks, mmap->path, fields->inode);
	}
}

static bool take_mapping(struct pd_task_records *tasks, struct perf_event_header header,
			 struct pd_cursor body, struct pd_record *record)
{
	struct pd_mmap_fields fields;
	enum pd_mode mode = pd_mode_of_misc(header.misc);

	if (!pd_take_mmap(header, body, &fields, record))
		return false;
	tasks->cut_map_lists += !!(header.misc & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT);
	if (mode == PD_MODE_NONE)
		mode = record->pid == -1 || pd_path_is_kernel(fields.path) ? PD_MODE_KERNEL
									   : PD_MODE_USER;
	if (mode == PD_MODE_KERNEL && !pd_path_is_kernel_code(fields.path))
		return true;
	record->kind = PD_MMAP;
	record->mmap =
		(struct pd_mmap){ .start = fields.start,
				  .length = fields.length,
				  .offset = fields.offset,
				  .mode = mode,
				  .build_id = fields.build_id,
				  .path = pd_intern_passing(tasks->recording->names, fields.path) };
	if (mode == PD_MODE_USER)
		settle_user_mapping(tasks, &fields, record);
	return true;
}

/* A loose kernel function is a mapping named after it, and its removal one of nothing. */
static bool take_kernel_symbol(struct pd_task_records *tasks, struct pd_cursor body,
			       struct pd_record *record)
{
	record->kind = PD_MMAP;
	record->mmap = (struct pd_mmap){ .start = pd_take_u64(&body), .mode = PD_MODE_KERNEL };
	record->mmap.length = pd_take_u32(&body);
	pd_take_u16(&body);
	bool is_removal = pd_take_u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	record->mmap.path = is_removal ? PD_UNKNOWN : take_name(tasks, &body);
	return !body.overrun;
}

static void take_lost(struct pd_task_records *tasks, const struct pd_binary_origin *origin,
		      struct pd_cursor *body, struct pd_record *record)
{
	const struct pd_event *event =
		pd_event_by_id(&origin->recording->events, pd_take_u64(body));

	record->kind = PD_LOST;
	record->absent =
		(struct pd_absent){ (event ? event : origin->event)->name, pd_take_u64(body), 0 };
	tasks->lost_in_rings += record->absent.samples;
}

static void take_lost_samples(struct pd_task_records *tasks, const struct pd_binary_origin *origin,
			      struct pd_cursor *body, struct pd_record *record)
{
	struct pd_absent absent = { origin->event->name, pd_take_u64(body), 0 };

	if (pd_header_of(origin->bytes).misc & PD_MISC_DROPPED_BY_BPF) {
		tasks->filtered_by_bpf += absent.samples;
	} else if (record->time && record->time != PD_NO_TIME) {
		record->kind = PD_LOST;
		record->absent = absent;
	} else {
		PD_PUSH(tasks->lost_totals, absent);
	}
}

static void take_throttle(struct pd_task_records *tasks, bool stops, struct pd_cursor *body)
{
	uint64_t time = pd_take_u64(body);

	pd_take_u64(body);
	uint64_t counter = pd_take_u64(body), since = pd_map_get(&tasks->throttled_since, counter);

	tasks->throttle_count += stops;
	tasks->first_throttle = tasks->first_throttle ?: time;
	tasks->last_throttle = time;
	if (!stops && since > RUNNING && time > since)
		tasks->throttled_time += time - since;
	pd_map_set(&tasks->throttled_since, counter, stops && time ? time : RUNNING);
}

static void take_trace_piece(struct pd_task_records *tasks, struct pd_cursor *body)
{
	pd_take(body, 2 * sizeof(uint64_t)); /* its offset and size */
	uint64_t flags = pd_take_u64(body);

	tasks->trace_pieces++;
	tasks->truncated_pieces += !!(flags & PERF_AUX_FLAG_TRUNCATED);
	tasks->partial_pieces += !!(flags & PERF_AUX_FLAG_PARTIAL);
	tasks->collided_pieces += !!(flags & PERF_AUX_FLAG_COLLISION);
}

static bool decode(struct pd_task_records *tasks, const struct pd_binary_origin *origin,
		   struct pd_record *record)
{
	struct perf_event_header header = pd_header_of(origin->bytes);
	struct pd_cursor body = pd_take_trailer(origin->event, origin->bytes, record);

	switch (header.type) {
	case PERF_RECORD_COMM:
		return take_comm(tasks, header.misc, body, record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = header.type == PERF_RECORD_FORK ? PD_FORK : PD_EXIT;
		return pd_take_family(body, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return take_mapping(tasks, header, body, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		record->kind = PD_SWITCH;
		record->switched_to = pd_run_state_of_misc(header.misc);
		return true;
	case PERF_RECORD_KSYMBOL:
		return take_kernel_symbol(tasks, body, record);
	case PERF_RECORD_LOST:
		take_lost(tasks, origin, &body, record);
		return !body.overrun;
	case PERF_RECORD_LOST_SAMPLES:
		take_lost_samples(tasks, origin, &body, record);
		return !body.overrun;
	case PERF_RECORD_AUX:
		take_trace_piece(tasks, &body);
		return !body.overrun;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		take_throttle(tasks, header.type == PERF_RECORD_THROTTLE, &body);
		return !body.overrun;
	default:
		return true;
	}
}

bool pd_task_records_take(struct pd_task_records *tasks, const struct pd_binary_origin *origin)
{
	struct pd_record record = pd_record_of(PD_OPAQUE);

	record.binary = origin;
	if (!decode(tasks, origin, &record))
		return false;
	PD_PUSH(tasks->recording->announced, record);
	/* A tool made this up for a process that was already running: it has no parent's maps. */
	if (record.kind == PD_FORK && record.pid == record.tid &&
	    pd_header_of(origin->bytes).misc & PERF_RECORD_MISC_FORK_EXEC)
		announce_exec(tasks, &record);
	return true;
}

static void announce_throttling(struct pd_task_records *tasks, uint64_t duration)
{
	double each = (double)tasks->throttled_time / (double)tasks->throttled_since.count;
	double share = duration ? 100 * each / (double)duration : 0;
	PD_AUTO_FREE char *text = pd_format(
		"%" PRIu64 " time%s, for about %.2f%% of the recording", tasks->throttle_count,
		tasks->throttle_count == 1 ? "" : "s", PD_MIN(share, 100.0));

	pd_recording_announce_info(tasks->recording, PD_INFO_THROTTLED, pd_text_of(text));
}

static void announce_trace_fault(struct pd_task_records *tasks, uint64_t pieces, const char *fault)
{
	PD_AUTO_FREE char *text =
		pd_format("%" PRIu64 " of %" PRIu64 " pieces of the hardware trace %s", pieces,
			  tasks->trace_pieces, fault);

	if (pieces)
		pd_recording_announce_info(tasks->recording, PD_INFO_INCOMPLETE, pd_text_of(text));
}

static void announce_gaps(struct pd_task_records *tasks)
{
	PD_AUTO_FREE char *maps = pd_format(
		"perf gave up listing the mappings of %" PRIu64 " running process%s, so some "
		"code has no symbols; raise perf record's --proc-map-timeout",
		tasks->cut_map_lists, tasks->cut_map_lists == 1 ? "" : "es");
	PD_AUTO_FREE char *filtered = pd_format("%" PRIu64, tasks->filtered_by_bpf);

	if (tasks->cut_map_lists)
		pd_recording_announce_info(tasks->recording, PD_INFO_INCOMPLETE, pd_text_of(maps));
	if (tasks->filtered_by_bpf)
		pd_recording_announce_info(tasks->recording, PD_INFO_FILTERED,
					   pd_text_of(filtered));
	announce_trace_fault(tasks, tasks->truncated_pieces,
			     "were truncated; record with a larger trace buffer (-m ,PAGES)");
	announce_trace_fault(tasks, tasks->partial_pieces, "have gaps");
	announce_trace_fault(tasks, tasks->collided_pieces,
			     "lost samples that collided; record with a longer period");
}

void pd_task_records_finish(struct pd_task_records *tasks, uint64_t duration)
{
	uint64_t told = tasks->lost_in_rings;

	/* The totals repeat what the rings told, and add what was lost after their last record. */
	PD_EACH (total, tasks->lost_totals) {
		uint64_t repeated = PD_MIN(told, total->samples);

		told -= repeated;
		if (total->samples > repeated)
			pd_recording_announce(tasks->recording, PD_LOST)->absent =
				(struct pd_absent){ total->event, total->samples - repeated, 0 };
	}
	if (tasks->throttle_count)
		announce_throttling(tasks,
				    duration ?: tasks->last_throttle - tasks->first_throttle);
	announce_gaps(tasks);
}
