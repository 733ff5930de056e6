#include "format/perfdata/run_measurer.h"

enum {
	MOST_RUNS_AHEAD = 1 << 10
};

/* Most records need no more than this. Returns the first that is left. */
static inline const char *pass_samples(const char *at, const char *end, size_t time_at,
				       uint64_t *last_time, uint64_t until)
{
	size_t least = time_at + sizeof(uint64_t);
	uint64_t last = *last_time;

	for (size_t left = end - at; left >= least;) {
		struct perf_event_header header = PD_LOAD(struct perf_event_header, at);
		uint64_t time = PD_LOAD(uint64_t, at + time_at);
		size_t size = header.size;

		pd_prefetch_records((struct pd_text){ at, size });
		if (PD_UNLIKELY(header.type != PERF_RECORD_SAMPLE || size < least || size > left ||
				time < last || time > until))
			break;
		last = time;
		at += size;
		left -= size;
	}
	*last_time = last;
	return at;
}

struct pd_run_measures pd_measure_run(const struct pd_events *events, struct pd_text bytes,
				      uint64_t until)
{
	/* A record with time 0 takes effect at once. */
	struct pd_run_measures run = { bytes.bytes, .last_time = 1, .other_time = PD_NO_TIME };

	for (struct pd_text record = bytes; (record.length = pd_first_size(record));
	     record = pd_text_after(bytes, run.length)) {
		uint32_t type = pd_header_of(record).type;
		uint64_t time = pd_is_kernel_type(type) ? pd_time_of(events, record) : 0;

		pd_prefetch_records(record);
		if (time < run.last_time || time > until)
			break;
		if (!run.length) {
			run.first_size = record.length;
			run.first_time = time;
		}
		if (type != PERF_RECORD_SAMPLE)
			run.other_time = PD_MIN(run.other_time, time);
		run.last_time = time;
		run.length += record.length;
		if (events->common_time_at)
			run.length =
				pass_samples(bytes.bytes + run.length, bytes.bytes + bytes.length,
					     events->common_time_at, &run.last_time, until) -
				bytes.bytes;
	}
	return run;
}

static struct pd_run_measures measure_first_run(const struct pd_events *events,
						struct pd_text bytes)
{
	bytes.length = PD_MIN(bytes.length, (size_t)PD_LONGEST_RUN);
	return pd_measure_run(events, bytes, PD_NO_TIME - 1);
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
	size_t settled = PD_MIN(measurer->surplus, size);
	size_t end = PD_MIN(at + size - settled, PD_MIN(bytes.length, most));

	measurer->surplus -= settled;
	while (at < end && measurer->ahead.count < MOST_RUNS_AHEAD) {
		struct pd_run_measures run = measure_first_run(events, pd_text_after(bytes, at));

		if (run.length)
			PD_PUSH(measurer->ahead, run);
		else if (!pd_starts_with_marker(pd_text_after(bytes, at)))
			return;
		at += run.length ?: sizeof(struct perf_event_header);
		measurer->surplus += at - PD_MIN(at, end);
	}
}

struct pd_run_measures pd_measure_next_run(struct pd_run_measurer *measurer,
					   const struct pd_events *events, struct pd_text bytes)
{
	if (measurer->used < measurer->ahead.count && !pd_starts_with_marker(bytes)) {
		if (measurer->ahead.items[measurer->used].start == bytes.bytes)
			return measurer->ahead.items[measurer->used++];
		measurer->used = measurer->ahead.count;
	}
	return measure_first_run(events, bytes);
}
