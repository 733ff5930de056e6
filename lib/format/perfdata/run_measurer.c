#include "format/perfdata/run_measurer.h"

enum {
	MOST_RUNS_AHEAD = 1 << 10
};

struct pd_run_measures pd_measure_run(const struct pd_events *events, struct pd_text bytes,
				      uint64_t until)
{
	/* A record with time 0 takes effect at once. */
	struct pd_run_measures run = { bytes.bytes, .last_time = 1, .other_time = PD_NO_TIME };

	while (bytes.length - run.length >= sizeof(struct perf_event_header)) {
		const char *at = bytes.bytes + run.length;
		struct perf_event_header header = PD_LOAD(struct perf_event_header, at);

		pd_prefetch_records((struct pd_text){ at, header.size });
		if (!pd_is_kernel_type(header.type) || header.size < sizeof(header) ||
		    header.size > bytes.length - run.length)
			break;
		uint64_t time = pd_time_of(events, (struct pd_text){ at, header.size });

		if (time < run.last_time || time > until)
			break;
		if (PD_UNLIKELY(!run.length)) {
			run.first_size = header.size;
			run.first_time = time;
		}
		if (PD_UNLIKELY(header.type != PERF_RECORD_SAMPLE))
			run.other_time = PD_MIN(run.other_time, time);
		run.last_time = time;
		run.length += header.size;
	}
	return run;
}

static struct pd_run_measures measure_first_run(const struct pd_events *events,
						struct pd_text bytes)
{
	bytes.length = PD_MIN(bytes.length, (size_t)PD_LONGEST_RUN);
	return pd_measure_run(events, bytes, PD_NO_TIME - 1);
}

static bool starts_with_marker(struct pd_text records)
{
	return pd_first_size(records) == sizeof(struct perf_event_header) &&
	       pd_header_of(records).type == PD_RECORD_FINISHED_ROUND;
}

void pd_measure_ahead(struct pd_run_measurer *measurer, const struct pd_events *events,
		      struct pd_text bytes, size_t size, size_t most)
{
	size_t at = 0;

	measurer->ahead.count -= measurer->used;
	if (measurer->ahead.count) {
		memmove(measurer->ahead.items, measurer->ahead.items + measurer->used,
			measurer->ahead.count * sizeof(*measurer->ahead.items));
		const struct pd_run_measures *last =
			&measurer->ahead.items[measurer->ahead.count - 1];

		at = (uintptr_t)last->start + last->length - (uintptr_t)bytes.bytes;
	}
	measurer->used = 0;
	for (size_t end = PD_MIN(at + size, PD_MIN(bytes.length, most));
	     at < end && measurer->ahead.count < MOST_RUNS_AHEAD;) {
		struct pd_run_measures run = measure_first_run(events, pd_text_after(bytes, at));

		if (run.length)
			PD_PUSH(measurer->ahead, run);
		else if (!starts_with_marker(pd_text_after(bytes, at)))
			return;
		at += run.length ?: sizeof(struct perf_event_header);
	}
}

struct pd_run_measures pd_measure_next_run(struct pd_run_measurer *measurer,
					   const struct pd_events *events, struct pd_text bytes)
{
	if (measurer->used < measurer->ahead.count && !starts_with_marker(bytes)) {
		if (measurer->ahead.items[measurer->used].start == bytes.bytes)
			return measurer->ahead.items[measurer->used++];
		measurer->used = measurer->ahead.count;
	}
	return measure_first_run(events, bytes);
}
