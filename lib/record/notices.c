/* What the recorder tells its user as it starts and when it is done. */
#include "record/transcriber.h"

#include "record/attrs.h"
#include "record/privilege.h"
#include "record/refusal.h"

#include <inttypes.h>

static bool happens_only_in_kernel(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

void pd_say_what_was_granted(const struct pd_recorder_options *options, struct pd_diag *diag)
{
	PD_AUTO_FREE char *remedy = pd_paranoid_remedy(1);
	bool lost_kernel = false;

	PD_EACH (event, options->events.all) {
		lost_kernel |= event->lost_kernel;
		if (event->lost_cycles)
			pd_say(diag, event->is_default ? PD_DETAIL : PD_WARNING,
			       "this machine cannot sample cycles; using %s, whose periods are "
			       "nanoseconds",
			       event->name);
		if (event->attr.exclude_kernel &&
		    pd_is_wait_start(options, event - options->events.all.items))
			pd_say(diag, PD_WARNING,
			       "waits will have no stacks, only their times and states: a thread leaves a CPU in the kernel, which %s",
			       event->lost_kernel ? "you are not allowed to record"
						  : "--all-user leaves out");
		else if (event->attr.exclude_kernel && happens_only_in_kernel(&event->attr))
			pd_say(diag, PD_WARNING,
			       "%s will have no samples: it happens only in the kernel, which %s",
			       event->name,
			       event->lost_kernel ? "you are not allowed to record"
						  : ":u and --all-user leave out");
		pd_describe_attr(event, diag);
	}
	if (lost_kernel && pd_may_monitor())
		pd_say(diag, PD_WARNING, "recording user space only; for the kernel too, %s",
		       remedy);
	else if (lost_kernel)
		pd_say(diag, PD_WARNING,
		       "recording user space only, as kernel.perf_event_paranoid is %" PRId64
		       "; for the kernel too, %s",
		       pd_kernel_setting("perf_event_paranoid", 2), remedy);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void put_place(struct pd_buf *line, const struct pd_destination *destination)
{
	bool is_large = destination->bytes >= 1 << 20;

	pd_putf(line, "%.1f %s in %s", (double)destination->bytes / (is_large ? 1 << 20 : 1 << 10),
		is_large ? "MiB" : "KiB", destination->name);
	if (destination->slice_count)
		pd_putf(line, ".TIME (%" PRIu64 " slice%s)", destination->slice_count,
			plural(destination->slice_count));
}

static void put_losses(struct pd_buf *line, const struct pd_transcriber *transcriber)
{
	uint64_t lost = transcriber->lost[PD_RING_SAMPLES];
	const struct pd_rings *rings = &transcriber->counters->rings;
	size_t ring_size = pd_ring_at(rings, PD_RING_SAMPLES, 0)->size;
	double all = (double)(lost + transcriber->missed_periods + transcriber->sample_count);

	if (lost)
		pd_putf(line,
			"; lost %" PRIu64 " sample%s (%.1f%%): sample less often (-F, -c) or "
			"use larger rings (-m %zuK)",
			lost, plural(lost), 100.0 * (double)lost / all, ring_size * 4 >> 10);
	if (lost && ring_size < transcriber->counters->options->ring_size)
		pd_putf(line, "; to allow those, first " PD_MEMORY_REMEDY, pd_as_root());
	if (transcriber->missed_periods)
		pd_putf(line,
			"; the timer missed %" PRIu64 " period%s (%.1f%%): use a longer period "
			"(-c), or use -F, which compensates for missed periods",
			transcriber->missed_periods, plural(transcriber->missed_periods),
			100.0 * (double)transcriber->missed_periods / all);
	if (transcriber->lost[PD_RING_TRACKING])
		pd_putf(line,
			"; lost %" PRIu64 " records of threads and memory mappings, so symbols "
			"and thread names may be missing or stale: use larger rings (-m %zuK)",
			transcriber->lost[PD_RING_TRACKING],
			pd_ring_at(rings, PD_RING_TRACKING, 0)->size * 16 >> 10);
	if (transcriber->dropped_by_pmu)
		pd_putf(line, "; the PMU dropped %" PRIu64 " sample%s: sample fewer precise events",
			transcriber->dropped_by_pmu, plural(transcriber->dropped_by_pmu));
	if (transcriber->throttle_count)
		pd_putf(line,
			"; the kernel paused sampling %" PRIu64
			" time%s: sample less often, or raise "
			"the sysctl kernel.perf_event_max_sample_rate",
			transcriber->throttle_count, plural(transcriber->throttle_count));
}

void pd_say_totals(const struct pd_transcriber *transcriber, struct pd_diag *diag)
{
	PD_LOCAL(pd_buf) line = { 0 };

	pd_unsampled_say(&transcriber->unsampled, transcriber->counters,
			 transcriber->lost[PD_RING_TRACKING]);
	if (transcriber->missed_arguments)
		pd_say(diag, PD_WARNING,
		       "--argv: %" PRIu64 " of %" PRIu64
		       " programs ended before their arguments could be read, and have none",
		       transcriber->missed_arguments, transcriber->exec_count);
	pd_putf(&line, "%" PRIu64 " sample%s, ", transcriber->sample_count,
		plural(transcriber->sample_count));
	put_place(&line, transcriber->slice.destination);
	put_losses(&line, transcriber);
	pd_say(diag, PD_WARNING, "%s", pd_buf_string(&line));
}
