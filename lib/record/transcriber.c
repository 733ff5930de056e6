#include "record/transcriber.h"

#include "base/clock.h"
#include "format/perfdata/sideband.h"
#include "record/arguments.h"
#include "record/attrs.h"
#include "record/probes.h"
#include "record/refusal.h"
#include "record/transcription.h"

#include <unistd.h>

static void scan_launch(struct pd_transcriber *transcriber, int pid)
{
	const struct pd_counters *counters = transcriber->counters;
	PD_LOCAL(pd_buf) status = { 0 };
	uint64_t ppid;

	if (!pd_read_value(&status, "/proc/%d/status", pid) ||
	    !pd_parse_decimal(pd_value_of_key(pd_buf_text(&status), "PPid"), &ppid))
		return;
	pd_live_tasks_launch(&transcriber->tasks, pid, (int)ppid,
			     counters->options->keeps_arguments
				     ? pd_read_arguments(&counters->rings, pid, false)
				     : NULL);
}

static void scan_running(struct pd_transcriber *transcriber, const struct pd_numbers *pids)
{
	PD_AUTO_FREE char *remedy = pd_ptrace_remedy();
	const struct pd_cgroups *only_in = transcriber->tasks.only_in;
	size_t hidden = 0;

	PD_EACH (pid, *pids) {
		hidden += !pd_live_tasks_scan(&transcriber->tasks, *pid) &&
			  (!only_in || pd_cgroups_locate(only_in, *pid) == PD_IS_INSIDE);
		scan_launch(transcriber, *pid);
	}
	if (hidden)
		pd_say(transcriber->counters->diag, PD_WARNING,
		       "the memory mappings of %zu running processes cannot be read, so their "
		       "code will have no symbols; %s",
		       hidden, remedy);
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

/* On the records' clock. Only --off-cpu needs it. */
static uint64_t now(const struct pd_transcriber *transcriber)
{
	return pd_clock_now(transcriber->counters->options->clock);
}

bool pd_transcriber_begin(struct pd_transcriber *transcriber, struct pd_counters *counters,
			  struct pd_destination *destination, int command_pid)
{
	const struct pd_recorder_options *options = counters->options;

	*transcriber = (struct pd_transcriber){ .counters = counters };
	/* Enabling the events late instead would miss any thread that is being born just then. */
	transcriber->is_muted = options->delay;
	transcriber->first = &options->events.all.items->layout;
	PD_EACH (event, options->events.all)
		transcriber->has_probes |= pd_is_probe(event);
	if (!options->no_copies)
		transcriber->copies = pd_copy_queue_new(options->buildid_dir, counters->diag);
	pd_live_tasks_init(&transcriber->tasks, maps_to_keep(counters), transcriber->copies);
	transcriber->tasks.clock = options->clock;
	if (counters->cgroups.confine)
		transcriber->tasks.only_in = &counters->cgroups;
	if (samples_kernel(options))
		pd_kernel_locate(&transcriber->kernel, counters->diag);
	if (pd_records_command(options)) {
		pd_live_tasks_name(&transcriber->tasks, command_pid, command_pid,
				   PD_TEXT("pd-record"), false);
		pd_live_tasks_launch(&transcriber->tasks, command_pid, getpid(), NULL);
	} else if (pd_attaches(options)) {
		scan_running(transcriber, &counters->processes);
	} else {
		PD_LOCAL(pd_numbers) everyone = pd_list_tasks(0);

		scan_running(transcriber, &everyone);
	}
	transcriber->sleepers =
		(struct pd_sleepers){ counters, &transcriber->tasks, now(transcriber) };
	return pd_slice_open(&transcriber->slice, counters, destination, &transcriber->tasks,
			     &transcriber->kernel,
			     transcriber->sleepers.from + PD_MIN(options->delay, UINT64_MAX / 2));
}

static void describe_sleepers(struct pd_transcriber *transcriber, uint64_t time)
{
	if (!transcriber->counters->options->off_cpu || transcriber->is_muted)
		return;
	transcriber->sleepers.from = PD_MAX(time, transcriber->slice.watched_from);
	pd_sleepers_describe(&transcriber->sleepers, transcriber->slice.records);
}

bool pd_transcriber_start(struct pd_transcriber *transcriber)
{
	const struct pd_recorder_options *options = transcriber->counters->options;
	uint64_t time = now(transcriber);

	if (!options->off_cpu || pd_records_command(options))
		return true;
	pd_sleepers_scan(&transcriber->sleepers);
	describe_sleepers(transcriber, time);
	return pd_slice_end_head(&transcriber->slice);
}

void pd_transcriber_unmute(struct pd_transcriber *transcriber)
{
	transcriber->is_muted = false;
	describe_sleepers(transcriber, now(transcriber));
}

static bool rotate_at(struct pd_transcriber *transcriber, uint64_t time)
{
	if (!pd_slice_rotate(&transcriber->slice, time))
		return false;
	pd_readings_begin_slice(&transcriber->readings);
	describe_sleepers(transcriber, time);
	return pd_slice_end_head(&transcriber->slice);
}

bool pd_transcriber_rotate(struct pd_transcriber *transcriber)
{
	return rotate_at(transcriber, now(transcriber));
}

void pd_transcriber_release(struct pd_transcriber *transcriber)
{
	pd_copy_queue_free(transcriber->copies);
	transcriber->tasks.files.copies = NULL;
	pd_probe_hits_release(&transcriber->probe_hits);
	pd_readings_release(&transcriber->readings);
	pd_unsampled_release(&transcriber->unsampled);
	pd_slice_release(&transcriber->slice);
	pd_live_tasks_release(&transcriber->tasks);
	pd_kernel_release(&transcriber->kernel);
}

bool pd_transcriber_drain(struct pd_transcriber *transcriber)
{
	struct pd_rings *rings = &transcriber->counters->rings;
	struct pd_slice *slice = &transcriber->slice;
	uint64_t full_size = transcriber->counters->options->rotation.bytes;

	pd_rings_begin_pass(rings);
	for (struct pd_text record; pd_rings_next(rings, &record);) {
		if (full_size && pd_slice_size(slice) - slice->head_size >= full_size &&
		    !rotate_at(transcriber, transcriber->latest_time))
			return false;
		transcriber->latest_time = rings->current->time;
		pd_transcribe(transcriber, record, rings->current->kind);
		if (!pd_slice_drain(slice))
			return false;
	}
	return true;
}

/* The kernel's table is slow to copy and will not go away, so programs get a head start. */
void pd_transcriber_tidy(struct pd_transcriber *transcriber)
{
	pd_live_tasks_reap(&transcriber->tasks);
	pd_live_tasks_copy_jit(&transcriber->tasks, PD_JIT_ROUTINE);
	pd_kernel_copy_symbols(&transcriber->kernel, transcriber->copies);
	if (transcriber->copies)
		pd_copy_queue_report(transcriber->copies);
}

/*
 * New kernels count the periods that a clock's timer missed as lost too. With a frequency the next
 * sample's period includes them, and nothing is lost. Returns how many of `unexplained` they are.
 */
static uint64_t put_missed_periods(struct pd_transcriber *transcriber, struct pd_stamp stamp,
				   uint64_t unexplained)
{
	const struct pd_counters *counters = transcriber->counters;
	const struct pd_event_specs *events = &counters->options->events;
	uint64_t all = 0;

	stamp.pid = stamp.tid = UINT32_MAX; /* by which a reader tells them from a ring's losses */
	for (uint32_t i = 0; i < events->all.count; i++) {
		const struct perf_event_attr *attr = &events->all.items[i].attr;
		struct pd_counted counted = pd_counters_read(counters, i);
		/* A sample that a ring can never hold is lost without filling it. */
		bool fits = attr->sample_stack_user <
			    pd_ring_at(&counters->rings, PD_RING_SAMPLES, 0)->size / 2;
		uint64_t missed = fits && pd_attr_is_clock(attr)
					  ? PD_MIN(counted.lost, unexplained - all)
					  : 0;

		all += missed;
		if (!missed || attr->freq)
			continue;
		stamp.id = counted.id;
		transcriber->missed_periods += missed;
		pd_put_lost(transcriber->slice.records, &stamp, missed);
	}
	return all;
}

/* The kernel reports a loss with the next record that fits, and after the last there is none. */
static void put_last_losses(struct pd_transcriber *transcriber)
{
	const struct pd_counters *counters = transcriber->counters;
	struct pd_stamp stamp = { .sample_type = transcriber->first->attr.sample_type,
				  .time = transcriber->latest_time };
	uint64_t news = pd_counters_read(counters, PD_TRACKING).lost, samples = 0;

	news -= PD_MIN(news, transcriber->lost[PD_RING_TRACKING]);
	if (news)
		pd_transcribe_loss(transcriber, PD_RING_TRACKING, stamp, news);
	for (uint32_t i = 0; i < counters->options->events.all.count; i++)
		samples += pd_counters_read(counters, i).lost;
	samples -=
		PD_MIN(samples, transcriber->lost[PD_RING_SAMPLES] + transcriber->lost_while_muted);
	if (!pd_rings_ended_full(&counters->rings))
		samples -= put_missed_periods(transcriber, stamp, samples);
	if (samples)
		pd_transcribe_loss(transcriber, PD_RING_SAMPLES, stamp, samples);
}

bool pd_transcriber_end(struct pd_transcriber *transcriber)
{
	uint64_t time = now(transcriber);

	if (!pd_transcriber_drain(transcriber))
		return false;
	put_last_losses(transcriber);
	/* Whoever reads the last samples from a pipe may find their names nowhere else. */
	pd_live_tasks_copy_jit(&transcriber->tasks, PD_JIT_LAST_CHANCE);
	if (transcriber->tasks.has_hit_jit)
		pd_copy_queue_wait(transcriber->copies);
	pd_transcriber_tidy(transcriber);
	return pd_slice_end(&transcriber->slice, time);
}
