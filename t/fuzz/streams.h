/*
 * streams: reads an input as pd-cat does, writes it in both forms, and checks that each gives the
 * same samples again, with no complaint that the input did not earn.
 */
#pragma once

#include "fuzz.h"
#include "pipeline/reader.h"
#include "pipeline/writer.h"

struct tally {
	uint64_t samples, period;
	bool failed, partial;
};

static inline struct tally convert(const char *from, const char *to, bool binary)
{
	struct pd_diag diag = { 0 };
	struct pd_reader_options input = { .paths = &from,
					   .path_count = 1,
					   .needs = pd_writer_needs(binary) };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;
	PD_AUTO(pd_reader) reader = NULL;
	PD_AUTO(pd_writer) writer = NULL;
	const struct pd_record *record;
	struct tally tally = { 0 };

	if (!pd_output_open(&output, to, 0600, &diag) ||
	    !pd_writer_new(&writer, output, binary, names, &diag) ||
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
	const char *path = fuzz_file(bytes, size);

	for (int binary = 0; binary < 2; binary++) {
		struct tally first = convert(path, "converted", binary);

		if (first.failed)
			continue;
		struct tally again = convert("converted", "/dev/null", false);

		if (again.failed || again.partial != first.partial ||
		    again.samples != first.samples || again.period != first.period)
			abort();
	}
}
