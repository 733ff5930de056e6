/*
 * Only a walk from the start shows where records begin. So a task guesses at the first in its
 * slice, and a run that it has found is used only if the reader arrives at that very byte. Runs end
 * at the borders of slices whoever measures them, so no result depends on a guess.
 */
#include "format/perfdata/run_measurer.h"

#include "base/page_out.h"

enum {
	MOST_RUNS_IN_SLICE = 1 << 10,
	/*
	 * So that it does not search a file whose records are compressed, or are mostly a tool's.
	 */
	LEAST_STABLE_SIZE = 256 << 10,
};

struct pd_slice {
	const struct pd_events *events;
	struct pd_text bytes; /* from its start to the end of the input */
	PD_VEC(struct pd_run_measures) runs;
	size_t used; /* of those */
	struct pd_task task;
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

/* A record that lies across the border is a run by itself. */
static struct pd_run_measures measure_first_run(const struct pd_events *events,
						struct pd_text bytes, size_t to_border)
{
	size_t most = PD_MAX(pd_first_size(bytes), PD_MIN(to_border, (size_t)PD_LONGEST_RUN));

	bytes.length = PD_MIN(bytes.length, most);
	return pd_measure_run(events, bytes, PD_NO_TIME - 1);
}

/* A copied stack may look like two records in a row, but hardly like two samples. */
static bool starts_with_samples(struct pd_text bytes)
{
	for (int i = 0; i < 2; i++) {
		size_t size = pd_first_size(bytes);

		if (!size || pd_header_of(bytes).type != PERF_RECORD_SAMPLE)
			return false;
		bytes = pd_text_after(bytes, size);
	}
	return true;
}

/* After one wrong guess it leaves the rest to the reader, so that no input can make it slow. */
static void measure_slice(void *context)
{
	struct pd_slice *slice = context;
	size_t end = PD_MIN(slice->bytes.length, (size_t)PD_SLICE_SIZE), at = 0;

	pd_page_in((struct pd_text){ slice->bytes.bytes, end });
	while (at < end && !starts_with_samples(pd_text_after(slice->bytes, at)))
		at += sizeof(struct perf_event_header);
	while (at < end && slice->runs.count < MOST_RUNS_IN_SLICE) {
		struct pd_text rest = pd_text_after(slice->bytes, at);
		struct pd_run_measures run =
			measure_first_run(slice->events, rest, PD_SLICE_SIZE - at);

		if (run.length)
			PD_PUSH(slice->runs, run);
		else if (!pd_starts_with_marker(rest))
			return;
		at += run.length ?: sizeof(struct perf_event_header);
	}
}

static void drop_slices_before(struct pd_run_measurer *measurer, uint64_t number)
{
	for (; measurer->first < PD_MIN(number, measurer->end); measurer->first++)
		pd_task_await(&measurer->slices[measurer->first % PD_MOST_SLICES]->task);
}

void pd_measure_ahead(struct pd_run_measurer *measurer, const struct pd_events *events,
		      const struct pd_bytes *left, size_t size, struct pd_crew *crew)
{
	uint64_t end = left->offset + PD_MIN(size, left->text.length);

	if (measurer->stable_size < LEAST_STABLE_SIZE)
		return;
	drop_slices_before(measurer, left->offset / PD_SLICE_SIZE);
	if (measurer->first == measurer->end)
		measurer->first = measurer->end = left->offset / PD_SLICE_SIZE + 1;
	for (; measurer->end * PD_SLICE_SIZE < end &&
	       measurer->end - measurer->first < PD_MOST_SLICES;
	     measurer->end++) {
		struct pd_slice **slot = &measurer->slices[measurer->end % PD_MOST_SLICES];
		struct pd_slice *slice = *slot = *slot ?: PD_NEW_APART(pd_slice);

		slice->events = events;
		slice->bytes =
			pd_text_after(left->text, measurer->end * PD_SLICE_SIZE - left->offset);
		slice->runs.count = slice->used = 0;
		pd_task_start(&slice->task, crew, PD_NEEDED_SOON, measure_slice, slice);
	}
}

/* NULL if no task has found it. */
static const struct pd_run_measures *measured_ahead(struct pd_run_measurer *measurer,
						    const struct pd_bytes *next)
{
	uint64_t number = next->offset / PD_SLICE_SIZE;

	drop_slices_before(measurer, number);
	if (number != measurer->first || number == measurer->end)
		return NULL;
	struct pd_slice *slice = measurer->slices[number % PD_MOST_SLICES];

	pd_task_await(&slice->task);
	for (; slice->used < slice->runs.count; slice->used++) {
		const struct pd_run_measures *run = &slice->runs.items[slice->used];

		if (run->start >= next->text.bytes)
			return run->start == next->text.bytes && run->length <= next->text.length
				       ? run
				       : NULL;
	}
	return NULL;
}

struct pd_run_measures pd_measure_next_run(struct pd_run_measurer *measurer,
					   const struct pd_events *events,
					   const struct pd_bytes *next)
{
	if (!next->stable)
		return measure_first_run(events, next->text, PD_LONGEST_RUN);
	const struct pd_run_measures *known = measured_ahead(measurer, next);
	size_t to_border = PD_SLICE_SIZE - next->offset % PD_SLICE_SIZE;

	if (!known && next->offset >= measurer->paged_in) {
		pd_page_in(
			(struct pd_text){ next->text.bytes, PD_MIN(next->text.length, to_border) });
		measurer->paged_in = next->offset + to_border;
	}
	struct pd_run_measures run =
		known ? *known : measure_first_run(events, next->text, to_border);

	measurer->stable_size += run.length;
	return run;
}

void pd_run_measurer_stop(struct pd_run_measurer *measurer)
{
	drop_slices_before(measurer, measurer->end);
	measurer->stable_size = 0;
}

void pd_run_measurer_release(struct pd_run_measurer *measurer)
{
	pd_run_measurer_stop(measurer);
	for (size_t i = 0; i < PD_MOST_SLICES; i++) {
		if (measurer->slices[i])
			free(measurer->slices[i]->runs.items);
		free(measurer->slices[i]);
	}
}
