/*
 * streams: reads an input as pd-cat does, writes it in some form, and checks that this gives the
 * same samples again, with no complaint that the input did not earn.
 */
#pragma once

#include "format/repack/writer.h"
#include "fuzz.h"
#include "stream/inputs.h"

enum form {
	LINES,
	PIPE_LAYOUT,
	FILE_LAYOUT,
};

struct tally {
	uint64_t samples, period;
	bool failed, partial;
};

static inline struct tally convert(const char *from, int to, enum form form)
{
	bool binary = form != LINES;
	struct pd_diag diag = { 0 };
	struct pd_reader_options input = { .paths = &from,
					   .path_count = 1,
					   .needs = pd_writer_needs(binary) };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = PD_NEW(pd_output);
	PD_AUTO(pd_reader) reader = NULL;
	PD_AUTO(pd_writer) writer = NULL;
	const struct pd_record *record;
	struct tally tally = { 0 };

	*output = (struct pd_output){
		.name = "", .fd = dup(to), .can_seek = form == FILE_LAYOUT, .diag = &diag
	};
	if (!pd_writer_new(&writer, output, binary, names, &diag) ||
	    !pd_reader_new(&reader, &input, names, &diag))
		abort();
	while ((record = pd_reader_next(reader)) && pd_writer_put(writer, record)) {
		tally.samples += record->kind == PD_SAMPLE ? record->sample.count : 0;
		tally.period += record->kind == PD_SAMPLE ? record->sample.period : 0;
	}
	tally.failed = diag.failed || !pd_writer_finish(writer) || !pd_output_finish(output);
	tally.partial = diag.partial;
	return tally;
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
