#include "record/transcriber.h"

#include "record/attrs.h"
#include "record/samples.h"

enum {
	WORD = sizeof(uint64_t)
};

static void scan_running(struct pd_transcriber *transcriber, const struct pd_numbers *pids)
{
	size_t hidden = 0;

	PD_EACH (pid, *pids)
		hidden += !pd_live_tasks_scan(&transcriber->tasks, *pid);
	if (hidden)
		pd_say(transcriber->counters->diag, PD_WARNING,
		       "the maps of %zu running processes cannot be read, so their code will have "
		       "no names; run as root, or with CAP_SYS_PTRACE",
		       hidden);
}

static bool samples_kernel(const struct pd_recorder_options *options)
{
	PD_EACH (event, options->events.all)
		if (!event->attr.exclude_kernel || event->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

static enum pd_maps_kept maps_to_keep(const struct pd_counters *counters)
{
	if (!counters->tracking.attr.mmap_data)
		return PD_KEEP_CODE;
	return counters->options->sample_address ? PD_KEEP_ALL : PD_KEEP_FILES;
}

bool pd_transcriber_begin(struct pd_transcriber *transcriber, struct pd_counters *counters,
			  struct pd_destination *destination, int command_pid)
{
	const struct pd_recorder_options *options = counters->options;

	*transcriber = (struct pd_transcriber){ .counters = counters };
	/* Enabling the events late instead would miss any thread that is being born just then. */
	transcriber->is_muted = options->delay;
	transcriber->sample_type = options->events.all.items->attr.sample_type;
	if (!options->no_copies)
		transcriber->copies = pd_copy_queue_new(options->buildid_dir, counters->diag);
	pd_live_tasks_init(&transcriber->tasks, maps_to_keep(counters), transcriber->copies);
	if (samples_kernel(options))
		pd_kernel_locate(&transcriber->kernel, counters->diag);
	if (pd_records_command(options)) {
		pd_live_tasks_name(&transcriber->tasks, command_pid, command_pid,
				   PD_TEXT("pd-record"), false);
	} else if (pd_attaches(options)) {
		scan_running(transcriber, &counters->processes);
	} else {
		PD_LOCAL(pd_numbers) everyone = pd_list_tasks(0);

		scan_running(transcriber, &everyone);
	}
	return pd_slice_open(&transcriber->slice, counters, destination, &transcriber->tasks,
			     &transcriber->kernel);
}

void pd_transcriber_release(struct pd_transcriber *transcriber)
{
	pd_copy_queue_free(transcriber->copies);
	pd_slice_release(&transcriber->slice);
	pd_live_tasks_release(&transcriber->tasks);
	pd_kernel_release(&transcriber->kernel);
}

static void take_sample(struct pd_transcriber *transcriber, struct pd_text sample, uint16_t misc)
{
	const struct pd_counters *counters = transcriber->counters;
	const struct perf_event_attr *attr = &counters->options->events.all.items->attr;
	struct pd_sample_start start = pd_sample_start_of(sample, transcriber->sample_type);
	struct pd_slice *slice = &transcriber->slice;

	if (transcriber->is_muted)
		return;
	if (transcriber->sample_type & PERF_SAMPLE_IDENTIFIER) {
		const struct pd_counter *counter =
			pd_counter_with_id(counters, PD_LOAD(uint64_t, sample.bytes + WORD));

		if (!counter || pd_counter_is_outranked(counters, counter, start.tid))
			return;
		attr = &counters->options->events.all.items[counter->event].attr;
	}
	transcriber->kernel.is_hit |=
		(misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	pd_note_hits(&transcriber->tasks, sample, attr);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		pd_put_trimmed_sample(slice->records, sample, attr);
	else
		pd_put_text(slice->records, sample);
	transcriber->sample_count++;
	slice->first_time = slice->first_time ?: start.time;
	slice->last_time = PD_MAX(slice->last_time, start.time);
}

/* Takes the trailer off `body`. */
static struct pd_stamp take_stamp(const struct pd_transcriber *transcriber, struct pd_cursor *body)
{
	struct pd_stamp stamp = { .sample_type = transcriber->sample_type };
	size_t size = __builtin_popcountll(stamp.sample_type & PD_TRAILER_FIELDS) * WORD;
	struct pd_cursor trailer = { .at = body->at + body->left - size, .left = size };

	body->left -= size;
	stamp.pid = pd_take_u32(&trailer);
	stamp.tid = pd_take_u32(&trailer);
	stamp.time = pd_take_u64(&trailer);
	if (stamp.sample_type & PERF_SAMPLE_CPU) {
		stamp.cpu = pd_take_u32(&trailer);
		pd_take_u32(&trailer);
	}
	stamp.id = pd_take_u64(&trailer);
	return stamp;
}

static void take_mmap(struct pd_transcriber *transcriber, struct pd_cursor body, uint16_t misc,
		      struct pd_stamp stamp)
{
	struct pd_mmap_fields map = { .misc = misc & ~PERF_RECORD_MISC_MMAP_BUILD_ID };

	stamp.pid = pd_take_u32(&body);
	stamp.tid = pd_take_u32(&body);
	stamp.id = 0;
	map.start = pd_take_u64(&body);
	map.length = pd_take_u64(&body);
	map.offset = pd_take_u64(&body);
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t length = pd_take(&body, 4).bytes[0];

		map.build_id = pd_build_id_of(pd_take(&body, PD_BUILD_ID_MAX).bytes, length);
	} else {
		map.major = pd_take_u32(&body);
		map.minor = pd_take_u32(&body);
		map.inode = pd_take_u64(&body);
		map.generation = pd_take_u64(&body);
	}
	map.protection = pd_take_u32(&body);
	map.flags = pd_take_u32(&body);
	map.path = pd_take_string(&body);
	struct pd_mapping mapping =
		pd_live_tasks_map(&transcriber->tasks, stamp.pid, stamp.tid, &map);

	if (mapping.held)
		pd_held_files_describe(&transcriber->tasks.files, &mapping, &stamp,
				       transcriber->slice.records);
}

static void take_comm(struct pd_transcriber *transcriber, struct pd_cursor body, uint16_t misc)
{
	int pid = (int)pd_take_u32(&body), tid = (int)pd_take_u32(&body);

	pd_live_tasks_name(&transcriber->tasks, pid, tid, pd_take_string(&body),
			   misc & PERF_RECORD_MISC_COMM_EXEC);
}

static void take_task(struct pd_transcriber *transcriber, struct pd_cursor body, bool is_fork,
		      uint64_t id)
{
	int pid = (int)pd_take_u32(&body), parent_pid = (int)pd_take_u32(&body);
	int tid = (int)pd_take_u32(&body), parent_tid = (int)pd_take_u32(&body);

	if (is_fork) {
		pd_live_tasks_fork(&transcriber->tasks, pid, tid, parent_pid, parent_tid);
		pd_counters_note_heir(transcriber->counters, id, tid);
	} else {
		pd_live_tasks_exit(&transcriber->tasks, tid);
		pd_counters_note_exit(transcriber->counters, tid);
	}
}

/* A loss among threads and maps goes under the first event, as their records do. */
static void put_loss(struct pd_transcriber *transcriber, enum pd_ring_kind kind,
		     struct pd_stamp stamp, uint64_t count)
{
	if (kind == PD_RING_TRACKING || !stamp.id)
		stamp.id = pd_counters_first_id(transcriber->counters);
	if (kind == PD_RING_SAMPLES && transcriber->is_muted) {
		transcriber->lost_while_muted += count;
		return;
	}
	transcriber->lost[kind] += count;
	pd_put_lost(transcriber->slice.records, &stamp, count);
}

static void take_other(struct pd_transcriber *transcriber, struct pd_text record,
		       struct perf_event_header header, enum pd_ring_kind kind)
{
	struct pd_cursor body = pd_cursor_over(pd_text_after(record, sizeof(header)), false);
	struct pd_stamp stamp = take_stamp(transcriber, &body);

	record.length = sizeof(header) + body.left;
	switch (header.type) {
	case PERF_RECORD_MMAP2:
		transcriber->has_seen_map = true;
		take_mmap(transcriber, body, header.misc, stamp);
		return;
	case PERF_RECORD_LOST:
		stamp.id = pd_take_u64(&body);
		put_loss(transcriber, kind, stamp, pd_take_u64(&body));
		return;
	case PERF_RECORD_COMM:
		take_comm(transcriber, body, header.misc);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task(transcriber, body, header.type == PERF_RECORD_FORK, stamp.id);
		break;
	case PERF_RECORD_KSYMBOL:
		pd_kernel_note_symbol(&transcriber->kernel, record);
		break;
	case PERF_RECORD_THROTTLE:
		transcriber->throttle_count++;
		break;
	case PERF_RECORD_LOST_SAMPLES:
		transcriber->dropped_by_pmu += pd_take_u64(&body);
		break;
	default:
		break;
	}
	if (kind == PD_RING_TRACKING)
		stamp.id = 0; /* that event is not in the file, so its records go under the first */
	pd_put_text(transcriber->slice.records, record);
	pd_put_trailer(transcriber->slice.records, &stamp);
}

bool pd_transcriber_drain(struct pd_transcriber *transcriber)
{
	struct pd_rings *rings = &transcriber->counters->rings;
	struct pd_slice *slice = &transcriber->slice;
	uint64_t full_size = transcriber->counters->options->rotation.bytes;

	pd_rings_begin_pass(rings);
	for (struct pd_text record; pd_rings_next(rings, &record);) {
		struct perf_event_header header = PD_LOAD(struct perf_event_header, record.bytes);

		if (full_size && pd_slice_size(slice) - slice->head_size >= full_size &&
		    !pd_slice_rotate(slice))
			return false;
		transcriber->latest_time = rings->current->time;
		if (PD_LIKELY(header.type == PERF_RECORD_SAMPLE))
			take_sample(transcriber, record, header.misc);
		else
			take_other(transcriber, record, header, rings->current->kind);
		if (!pd_slice_drain(slice))
			return false;
	}
	return true;
}

/* The kernel's table is slow to copy and will not go away, so programs get a head start. */
void pd_transcriber_tidy(struct pd_transcriber *transcriber)
{
	pd_live_tasks_reap(&transcriber->tasks);
	pd_kernel_copy_symbols(&transcriber->kernel, transcriber->copies);
	if (transcriber->copies)
		pd_copy_queue_report(transcriber->copies);
}

/* The kernel reports a loss with the next record that fits, and after the last there is none. */
static void put_last_losses(struct pd_transcriber *transcriber)
{
	struct pd_stamp stamp = { .sample_type = transcriber->sample_type,
				  .time = transcriber->latest_time };

	for (enum pd_ring_kind kind = 0; kind < PD_RING_KINDS; kind++) {
		uint64_t total = pd_counters_lost(transcriber->counters, kind);
		uint64_t known = transcriber->lost[kind] +
				 (kind == PD_RING_SAMPLES ? transcriber->lost_while_muted : 0);

		if (total > known)
			put_loss(transcriber, kind, stamp, total - known);
	}
}

bool pd_transcriber_end(struct pd_transcriber *transcriber)
{
	if (!pd_transcriber_drain(transcriber))
		return false;
	put_last_losses(transcriber);
	pd_transcriber_tidy(transcriber);
	return pd_slice_end(&transcriber->slice);
}
