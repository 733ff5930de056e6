#include "record/journal.h"

#include "record/attrs.h"
#include "record/samples.h"

enum {
	WORD = sizeof(uint64_t)
};

static void scan_running(struct pd_journal *journal, const struct pd_numbers *pids)
{
	size_t hidden = 0;

	PD_EACH (pid, *pids)
		hidden += !pd_tasks_scan(&journal->tasks, *pid);
	if (hidden)
		pd_say(journal->counters->diag, PD_WARNING,
		       "the maps of %zu running processes cannot be read, so their code will have "
		       "no names; run as root, or with CAP_SYS_PTRACE",
		       hidden);
}

static bool samples_kernel(const struct pd_record_options *options)
{
	PD_EACH (event, options->events.events)
		if (!event->attr.exclude_kernel || event->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

bool pd_journal_begin(struct pd_journal *journal, struct pd_counters *counters,
		      struct pd_destination *destination, int command_pid)
{
	const struct pd_record_options *options = counters->options;

	journal->counters = counters;
	/* Enabling the events late instead would miss any thread that is being born just then. */
	journal->is_muted = options->delay;
	journal->sample_type = options->events.events.items->attr.sample_type;
	if (!options->no_copies)
		journal->mapped.copier = pd_copier_new(options->buildid_dir, counters->diag);
	pd_mapped_begin(&journal->mapped);
	journal->tasks.mapped = &journal->mapped;
	if (counters->tracking.attr.mmap_data)
		journal->tasks.kept = options->sample_address ? PD_KEEP_ALL : PD_KEEP_FILES;
	journal->slice = (struct pd_slice){ .counters = counters,
					    .destination = destination,
					    .tasks = &journal->tasks,
					    .kernel = &journal->kernel };
	if (samples_kernel(options))
		pd_kernel_locate(&journal->kernel, counters->diag);
	if (pd_records_command(options)) {
		pd_tasks_name(&journal->tasks, command_pid, command_pid, PD_TEXT("pd-record"),
			      false);
	} else if (pd_attaches(options)) {
		scan_running(journal, &counters->processes);
	} else {
		PD_LOCAL(pd_numbers) everyone = pd_list_tasks(0);

		scan_running(journal, &everyone);
	}
	return pd_slice_begin(&journal->slice);
}

void pd_journal_release(struct pd_journal *journal)
{
	pd_copier_free(journal->mapped.copier);
	pd_slice_release(&journal->slice);
	pd_tasks_release(&journal->tasks);
	pd_mapped_release(&journal->mapped);
	pd_kernel_release(&journal->kernel);
}

static void take_sample(struct pd_journal *journal, struct pd_text sample, uint16_t misc)
{
	const struct pd_counters *counters = journal->counters;
	const struct perf_event_attr *attr = &counters->options->events.events.items->attr;
	struct pd_sample_start start = pd_sample_start_of(sample, journal->sample_type);
	struct pd_slice *slice = &journal->slice;

	if (journal->is_muted)
		return;
	if (journal->sample_type & PERF_SAMPLE_IDENTIFIER) {
		const struct pd_counter *counter =
			pd_counter_with_id(counters, PD_LOAD(uint64_t, sample.bytes + WORD));

		if (!counter || pd_counter_is_outranked(counters, counter, start.tid))
			return;
		attr = &counters->options->events.events.items[counter->event].attr;
	}
	journal->kernel.is_hit |= (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	pd_note_hits(&journal->tasks, sample, attr);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		pd_put_trimmed_sample(slice->records, sample, attr);
	else
		pd_put_text(slice->records, sample);
	journal->sample_count++;
	slice->first_time = slice->first_time ?: start.time;
	slice->last_time = PD_MAX(slice->last_time, start.time);
}

/* Takes the trailer off `body`. */
static struct pd_stamp take_stamp(const struct pd_journal *journal, struct pd_cursor *body)
{
	struct pd_stamp stamp = { .sample_type = journal->sample_type };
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

static void take_mmap(struct pd_journal *journal, struct pd_cursor body, uint16_t misc,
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
	struct pd_mapping mapping = pd_tasks_map(&journal->tasks, stamp.pid, stamp.tid, &map);

	if (mapping.file)
		pd_mapped_describe(&journal->mapped, &mapping, &stamp, journal->slice.records);
}

static void take_comm(struct pd_journal *journal, struct pd_cursor body, uint16_t misc)
{
	int pid = (int)pd_take_u32(&body), tid = (int)pd_take_u32(&body);

	pd_tasks_name(&journal->tasks, pid, tid, pd_take_string(&body),
		      misc & PERF_RECORD_MISC_COMM_EXEC);
}

static void take_task(struct pd_journal *journal, struct pd_cursor body, bool is_fork, uint64_t id)
{
	int pid = (int)pd_take_u32(&body), parent_pid = (int)pd_take_u32(&body);
	int tid = (int)pd_take_u32(&body), parent_tid = (int)pd_take_u32(&body);

	if (is_fork) {
		pd_tasks_fork(&journal->tasks, pid, tid, parent_pid, parent_tid);
		pd_counters_note_heir(journal->counters, id, tid);
	} else {
		pd_tasks_exit(&journal->tasks, tid);
		pd_counters_note_exit(journal->counters, tid);
	}
}

/* A loss among threads and maps goes under the first event, as their records do. */
static void put_loss(struct pd_journal *journal, enum pd_ring_kind kind, struct pd_stamp stamp,
		     uint64_t count)
{
	if (kind == PD_RING_TRACKING || !stamp.id)
		stamp.id = pd_counters_first_id(journal->counters);
	if (kind == PD_RING_SAMPLES && journal->is_muted) {
		journal->lost_while_muted += count;
		return;
	}
	journal->lost[kind] += count;
	pd_put_lost(journal->slice.records, &stamp, count);
}

static void take_other(struct pd_journal *journal, struct pd_text record,
		       struct perf_event_header header, enum pd_ring_kind kind)
{
	struct pd_cursor body = pd_cursor_over(pd_text_after(record, sizeof(header)), false);
	struct pd_stamp stamp = take_stamp(journal, &body);

	record.length = sizeof(header) + body.left;
	switch (header.type) {
	case PERF_RECORD_MMAP2:
		journal->has_seen_map = true;
		take_mmap(journal, body, header.misc, stamp);
		return;
	case PERF_RECORD_LOST:
		stamp.id = pd_take_u64(&body);
		put_loss(journal, kind, stamp, pd_take_u64(&body));
		return;
	case PERF_RECORD_COMM:
		take_comm(journal, body, header.misc);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task(journal, body, header.type == PERF_RECORD_FORK, stamp.id);
		break;
	case PERF_RECORD_KSYMBOL:
		pd_kernel_note_symbol(&journal->kernel, record);
		break;
	case PERF_RECORD_THROTTLE:
		journal->throttle_count++;
		break;
	case PERF_RECORD_LOST_SAMPLES:
		journal->dropped_by_pmu += pd_take_u64(&body);
		break;
	default:
		break;
	}
	if (kind == PD_RING_TRACKING)
		stamp.id = 0; /* that event is not in the file, so its records go under the first */
	pd_put_text(journal->slice.records, record);
	pd_put_trailer(journal->slice.records, &stamp);
}

bool pd_journal_rotate(struct pd_journal *journal)
{
	return pd_slice_end(&journal->slice) && pd_slice_begin(&journal->slice);
}

bool pd_journal_drain(struct pd_journal *journal)
{
	struct pd_rings *rings = &journal->counters->rings;
	struct pd_slice *slice = &journal->slice;
	uint64_t full_size = journal->counters->options->rotation.bytes;

	pd_rings_begin_pass(rings);
	for (struct pd_text record; pd_rings_next(rings, &record);) {
		struct perf_event_header header = PD_LOAD(struct perf_event_header, record.bytes);

		if (full_size && pd_slice_size(slice) - slice->head_size >= full_size &&
		    !pd_journal_rotate(journal))
			return false;
		journal->latest_time = rings->current->time;
		if (PD_LIKELY(header.type == PERF_RECORD_SAMPLE))
			take_sample(journal, record, header.misc);
		else
			take_other(journal, record, header, rings->current->kind);
		if (!pd_slice_drain(slice))
			return false;
	}
	return true;
}

/* The kernel's table is slow to copy and will not go away, so programs get a head start. */
void pd_journal_tidy(struct pd_journal *journal)
{
	pd_tasks_reap(&journal->tasks);
	pd_kernel_copy_symbols(&journal->kernel, journal->mapped.copier);
	if (journal->mapped.copier)
		pd_copier_report(journal->mapped.copier);
}

/* The kernel reports a loss with the next record that fits, and after the last there is none. */
static void put_last_losses(struct pd_journal *journal)
{
	struct pd_stamp stamp = { .sample_type = journal->sample_type,
				  .time = journal->latest_time };

	for (enum pd_ring_kind kind = 0; kind < PD_RING_KINDS; kind++) {
		uint64_t total = pd_counters_lost(journal->counters, kind);
		uint64_t known = journal->lost[kind] +
				 (kind == PD_RING_SAMPLES ? journal->lost_while_muted : 0);

		if (total > known)
			put_loss(journal, kind, stamp, total - known);
	}
}

bool pd_journal_end(struct pd_journal *journal)
{
	if (!pd_journal_drain(journal))
		return false;
	put_last_losses(journal);
	pd_journal_tidy(journal);
	return pd_slice_end(&journal->slice);
}
