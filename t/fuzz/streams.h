/*
 * streams: reads an input as pd-cat does, writes it in some form, and checks that this gives the
 * same samples again, with no complaint that the input did not earn.
 */
#pragma once

#include "fuzz.h"
#include "stream/pump.h"

enum form {
	LINES,
	PIPE_LAYOUT,
	FILE_LAYOUT,
};

struct tally {
	uint64_t samples, period;
	bool failed, partial;
};

/* Counts the samples on their way to the writer. */
struct counting {
	struct pd_sink sink, *writer;
	struct tally tally;
};

static inline bool count(struct pd_sink *sink, const struct pd_record *record)
{
	struct counting *counting = (struct counting *)sink;

	counting->tally.samples += record->kind == PD_SAMPLE ? record->sample.count : 0;
	counting->tally.period += record->kind == PD_SAMPLE ? record->sample.period : 0;
	return counting->writer->put(counting->writer, record);
}

static inline struct tally convert(const char *from, int to, enum form form)
{
	struct pd_diag diag = { 0 };
	struct pd_stream_options stream = { .inputs = { .paths = &from, .path_count = 1 } };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = PD_NEW(pd_output);

	*output = (struct pd_output){
		.name = "", .fd = dup(to), .can_seek = form == FILE_LAYOUT, .diag = &diag
	};
	PD_AUTO(pd_sink) writer =
		pd_data_format_named(form == LINES ? PD_FORMAT_LINES : PD_FORMAT_PERF_DATA)
			->write(&(struct pd_writing){ .output = output, .names = names });
	struct counting counting = { { .needs = writer->needs, .put = count }, .writer = writer };

	counting.tally.failed = !pd_pump(&stream, &counting.sink, names, &diag) ||
				(writer->finish && !writer->finish(writer)) ||
				!pd_output_finish(output);
	counting.tally.partial = diag.partial;
	return counting.tally;
}

static inline void check_round_trips(const uint8_t *bytes, size_t size)
{
	PD_AUTO_CLOSE int converted = memfd_create("converted", 0);
	PD_AUTO_CLOSE int discarded = memfd_create("discarded", 0);
	PD_AUTO_FREE char *path = pd_format("/proc/self/fd/%d", converted);
	struct tally first = convert(fuzz_file(bytes, size), converted, size % (FILE_LAYOUT + 1));

	if (first.failed)
		return;
	struct tally again = convert(path, discarded, LINES);

	if (again.failed || again.partial != first.partial || again.samples != first.samples ||
	    again.period != first.period)
		abort();
}
