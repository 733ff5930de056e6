#include "record/transcription.h"

#include "format/perfdata/sample_decoder.h"
#include "record/arguments.h"
#include "record/attrs.h"

/* Leaves out the part of the stack copy that the kernel left empty. */
static void put_trimmed(struct pd_buf *records, const struct pd_event *layout,
			struct pd_text sample)
{
	struct pd_parts parts;

	pd_parts_find(&parts, layout, sample, false);
	struct pd_text part = pd_part(&parts, PD_PART_USER_STACK); /* size, copy, bytes used */
	const char *rest = part.bytes + part.length;
	uint64_t used = part.length > PD_WORD ? PD_LOAD(uint64_t, rest - PD_WORD) : 0;
	size_t start = records->length;

	pd_put(records, sample.bytes, part.bytes - sample.bytes);
	pd_put_u64(records, used + (-used & 7));
	if (used) {
		pd_put(records, part.bytes + PD_WORD, used);
		pd_put_repeated(records, 0, -used & 7);
		pd_put_u64(records, used);
	}
	pd_put(records, rest, sample.bytes + sample.length - rest);
	pd_end_record(records, start);
}

/* With -G, a sample or a switch shows that its process is in the cgroups. */
static void admit(struct pd_transcriber *transcriber, uint32_t pid)
{
	struct pd_stamp stamp = { transcriber->first->attr.sample_type, pid,
				  .time = transcriber->latest_time };

	pd_live_tasks_admit(&transcriber->tasks, stamp, transcriber->slice.records);
}

static void take_sample(struct pd_transcriber *transcriber, struct pd_text sample, uint16_t misc)
{
	const struct pd_counters *counters = transcriber->counters;
	const struct pd_event *layout = transcriber->first;
	struct pd_slice *slice = &transcriber->slice;
	const struct pd_counter *counter = NULL;

	if (layout->id_at) {
		counter = pd_counter_with_id(counters,
					     PD_LOAD(uint64_t, sample.bytes + layout->id_at));
		if (!counter)
			return;
		layout = &counters->options->events.all.items[counter->event].layout;
	}
	int tid = PD_LOAD(int32_t, sample.bytes + layout->tid_at + sizeof(int32_t));

	if (PD_UNLIKELY(transcriber->has_probes) &&
	    !pd_probe_hits_take(&transcriber->probe_hits, counters, counter ? counter->event : 0,
				tid, &sample))
		return;
	pd_unsampled_note_sample(&transcriber->unsampled, counter ? counter->event : 0, layout,
				 sample);
	if (PD_UNLIKELY(transcriber->tasks.only_in))
		admit(transcriber, PD_LOAD(uint32_t, sample.bytes + layout->tid_at));
	bool starts_wait = counter && pd_is_wait_start(counters->options, counter->event);
	bool is_left_out = (transcriber->is_muted && !starts_wait) ||
			   (counter && pd_counter_is_outranked(counters, counter, tid));
	bool has_readings = layout->attr.sample_type & PERF_SAMPLE_READ;
	size_t start = slice->records->length;

	if (PD_UNLIKELY(has_readings))
		sample = pd_readings_take(&transcriber->readings, layout, sample,
					  is_left_out ? NULL : slice);
	if (is_left_out)
		return;
	transcriber->kernel.is_hit |= pd_mode_of_misc(misc) == PD_MODE_KERNEL;
	pd_live_tasks_note_hits(&transcriber->tasks, layout, sample);
	if (layout->attr.sample_type & PERF_SAMPLE_STACK_USER)
		put_trimmed(slice->records, layout, sample);
	else
		pd_put_text(slice->records, sample);
	if (starts_wait &&
	    (!pd_sleepers_take_leaving(&transcriber->sleepers, layout, slice->records, start) ||
	     transcriber->is_muted)) {
		slice->records->length = start;
		return;
	}
	transcriber->sample_count++;
	slice->first_time = PD_MIN(slice->first_time ?: UINT64_MAX, transcriber->latest_time);
	if (!has_readings)
		pd_tally_add(&slice->tallies.items[counter ? counter->event : 0],
			     (struct pd_tally){
				     .samples = 1,
				     .period = layout->period_at
						       ? PD_LOAD(uint64_t,
								 sample.bytes + layout->period_at)
						       : layout->attr.sample_period });
	slice->last_time = PD_MAX(slice->last_time, transcriber->latest_time);
}

/* From a record's trailer. `body` is what lies between that and the header. */
static struct pd_stamp take_stamp(const struct pd_event *layout, struct pd_text record,
				  struct pd_cursor *body)
{
	struct pd_record task = pd_record_of(PD_OPAQUE);
	const char *id = record.bytes + record.length - layout->trailer_id_at;

	*body = pd_take_trailer(layout, record, &task);
	return (struct pd_stamp){ layout->attr.sample_type,
				  task.pid,
				  task.tid,
				  task.cpu,
				  task.time,
				  layout->trailer_id_at ? PD_LOAD(uint64_t, id) : 0 };
}

static void take_mmap(struct pd_transcriber *transcriber, struct perf_event_header header,
		      struct pd_cursor body, struct pd_stamp stamp)
{
	struct pd_live_tasks *tasks = &transcriber->tasks;
	struct pd_mmap_fields map;
	struct pd_record task;

	pd_take_mmap(header, body, &map, &task);
	map.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
	pd_unsampled_note_map(&transcriber->unsampled, task.pid);
	stamp.pid = task.pid;
	stamp.tid = task.tid;
	stamp.id = 0;
	struct pd_mapping mapping = pd_live_tasks_map(tasks, task.pid, task.tid, &map);

	if (mapping.held && pd_live_tasks_shows(tasks, task.pid))
		pd_held_files_describe(&tasks->files, &mapping, &stamp, transcriber->slice.records);
}

/* Returns whether it is done with: written with the program's arguments, or not to be shown. */
static bool take_comm(struct pd_transcriber *transcriber, struct pd_cursor body, uint16_t misc,
		      struct pd_stamp stamp)
{
	int pid = (int)pd_take_u32(&body), tid = (int)pd_take_u32(&body);
	struct pd_text name = pd_take_string(&body);
	bool is_exec = misc & PERF_RECORD_MISC_COMM_EXEC;

	pd_live_tasks_name(&transcriber->tasks, pid, tid, name, is_exec);
	bool is_hidden = !pd_live_tasks_shows(&transcriber->tasks, pid);

	if (!is_exec)
		return is_hidden;
	if (transcriber->has_probes)
		pd_probe_hits_note_life(&transcriber->probe_hits, tid, true);
	pd_unsampled_note_exec(&transcriber->unsampled, pid, name);
	if (!transcriber->counters->options->keeps_arguments)
		return is_hidden;
	char *argv = pd_read_arguments(&transcriber->counters->rings, pid, true);

	if (!is_hidden) {
		transcriber->exec_count++;
		transcriber->missed_arguments += !argv;
		stamp.id = 0;
		pd_put_launch(transcriber->slice.records, &stamp, misc, name, 0, argv);
	}
	pd_live_tasks_launch(&transcriber->tasks, pid, 0, argv);
	return true;
}

/* Returns whether the slice is to hold it. */
static bool take_task(struct pd_transcriber *transcriber, struct pd_cursor body, bool is_fork,
		      const struct pd_stamp *stamp)
{
	struct pd_record task = pd_record_of(is_fork ? PD_FORK : PD_EXIT);

	pd_take_family(body, &task);
	if (transcriber->has_probes)
		pd_probe_hits_note_life(&transcriber->probe_hits, task.tid, is_fork);
	if (is_fork) {
		transcriber->unsampled.thread_count++;
		pd_live_tasks_fork(&transcriber->tasks, &task, stamp, transcriber->slice.records);
		pd_counters_note_heir(transcriber->counters, stamp->id, task.tid);
	} else {
		pd_unsampled_note_exit(&transcriber->unsampled, transcriber->counters, task.tid);
		pd_live_tasks_exit(&transcriber->tasks, task.tid);
		pd_readings_note_exit(&transcriber->readings, transcriber->counters, task.tid);
		pd_counters_note_exit(transcriber->counters, task.tid);
	}
	return pd_live_tasks_shows(&transcriber->tasks, task.pid);
}

/* Likewise. */
static bool take_switch(struct pd_transcriber *transcriber, struct pd_stamp *stamp, uint16_t misc)
{
	const struct pd_counters *counters = transcriber->counters;
	const struct pd_counter *counter = pd_counter_with_id(counters, stamp->id);

	if (transcriber->tasks.only_in)
		admit(transcriber, stamp->pid);
	return !(counter && pd_counter_is_outranked(counters, counter, (int)stamp->tid)) &&
	       (!counters->options->off_cpu ||
		pd_sleepers_take_switch(&transcriber->sleepers, stamp,
					pd_run_state_of_misc(misc))) &&
	       !transcriber->is_muted;
}

/* A loss among threads and maps goes under the first event, as their records do. */
void pd_transcribe_loss(struct pd_transcriber *transcriber, enum pd_ring_kind kind,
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
	struct pd_cursor body;
	struct pd_stamp stamp = take_stamp(transcriber->first, record, &body);

	record.length = sizeof(header) + body.left;
	switch (header.type) {
	case PERF_RECORD_MMAP2:
		take_mmap(transcriber, header, body, stamp);
		return;
	case PERF_RECORD_LOST:
		stamp.id = pd_take_u64(&body);
		pd_transcribe_loss(transcriber, kind, stamp, pd_take_u64(&body));
		return;
	case PERF_RECORD_COMM:
		if (take_comm(transcriber, body, header.misc, stamp))
			return;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (!take_task(transcriber, body, header.type == PERF_RECORD_FORK, &stamp))
			return;
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!take_switch(transcriber, &stamp, header.misc))
			return;
		break;
	case PERF_RECORD_CGROUP:
		pd_take_u64(&body); /* its id */
		if (!pd_cgroups_may_sample(&transcriber->counters->cgroups, pd_take_string(&body)))
			return;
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

void pd_transcribe(struct pd_transcriber *transcriber, struct pd_text record,
		   enum pd_ring_kind kind)
{
	struct perf_event_header header = pd_header_of(record);

	if (PD_LIKELY(header.type == PERF_RECORD_SAMPLE))
		take_sample(transcriber, record, header.misc);
	else
		take_other(transcriber, record, header, kind);
}
