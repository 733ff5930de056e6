#include "format/perfdata/raw_reader.h"

#include "format/perfdata/ring_files.h"
#include "format/perfdata/swap.h"
#include "format/perfdata/tidying.h"

#include <inttypes.h>

enum {
	TURN_SIZE = 256 << 10,
	SLICES_PER_THREAD = 3, /* so that no thread runs out while the reader walks a slice */
	MOST_WALKERS = 8U,     /* for a round that the reader is waiting for */
	STRETCHES_AHEAD = 8,   /* they are short until lanes have been seen to pay */
	LARGE_ROUND = 8 << 20,
	LEAST_TYPE_OF_TEXT = '\t' << 24,
	MOST_TEXTS_IN_A_ROW = 1000, /* they may never end */
};

void pd_raw_reader_open(struct pd_raw_reader *raw, struct pd_recording *recording,
			const struct pd_reading *reading)
{
	struct pd_source *source = recording->source;

	*raw = (struct pd_raw_reader){ .recording = recording,
				       .crew = reading->crew,
				       .pager.crew = reading->crew,
				       .allowance.needs = reading->needs };
	if (!pd_read_header(recording, &raw->layout)) {
		recording->is_damaged = true;
		return;
	}
	struct pd_framer framer = pd_framer_over(source, raw->layout.data_end, recording->swap);

	framer.crew = reading->crew;
	if (reading->early_unpacker)
		pd_framer_offer(&framer, reading->early_unpacker);
	PD_PUSH(raw->strands, (struct pd_strand){ .framer = framer });
	if (reading->directory)
		pd_add_ring_files(raw, reading->directory);
	if (recording->features[PD_FEATURE_DIRECTORY].bytes && raw->strands.count == 1) {
		recording->is_damaged = true;
		pd_say(source->diag, PD_LOSS,
		       "%s: the samples are in the files data.0, data.1... that belong beside "
		       "this one; give the directory that holds them",
		       source->name);
	}
	raw->current = raw->strands.items;
}

/* Gives the turn to the file that is furthest behind. */
static void change_turns(struct pd_raw_reader *raw)
{
	uint64_t settled = UINT64_MAX;

	raw->current = NULL;
	PD_EACH (strand, raw->strands) {
		if (strand->ended)
			continue;
		settled = PD_MIN(settled, strand->settled);
		if (!raw->current || strand->latest < raw->current->latest)
			raw->current = strand;
	}
	pd_order_release_until(&raw->order, settled);
	if (raw->current) {
		raw->current->settled = raw->current->latest;
		raw->turn_end = raw->current->framer.source->offset + TURN_SIZE;
	}
}

static void end_strand(struct pd_raw_reader *raw)
{
	struct pd_recording *recording = raw->recording;
	struct pd_framer *framer = &raw->current->framer;

	/* The header of our own file lags its records by up to a checkpoint. */
	if (raw->layout.may_grow && recording->has_start_mark && !recording->has_end_mark &&
	    !framer->is_damaged && framer->end != PD_TO_THE_END) {
		framer->end = PD_TO_THE_END;
		framer->is_at_end = false;
		return;
	}
	recording->is_damaged |= framer->is_damaged || framer->source->is_cut;
	raw->current->ended = true;
	change_turns(raw);
}

static void let_go_early(struct pd_raw_reader *raw)
{
	const struct pd_source *source = raw->recording->source;

	if (!raw->let_go_early)
		pd_say(source->diag, PD_WARNING,
		       "%s: over %" PRIu64 " MiB without a round marker (FINISHED_ROUND), so "
		       "the time order may be inexact; read it from an uncompressed file",
		       source->name, PD_MAX_HELD_BYTES >> 20);
	raw->let_go_early = true;
	pd_order_release_until(&raw->order, raw->order.latest);
}

/* Without times on maps and names, only the order of the file relates them to samples. */
static bool sorts(const struct pd_recording *recording)
{
	return recording->events.list.count && !recording->is_in_order &&
	       recording->events.list.items[0]->trailer_time_at;
}

/* Has other threads walk `wanted` more bytes, as far as memory allows, and in any case a few. */
static void walk_ahead(struct pd_raw_reader *raw, uint64_t wanted)
{
	const struct pd_framer *framer = &raw->strands.items->framer;
	const struct pd_source *source = framer->source;

	if (pd_crew_size(raw->crew) == 1 || !raw->current || raw->strands.count > 1 ||
	    raw->allowance.is_frugal || framer->swap || framer->is_damaged ||
	    !source->mapping.bytes)
		return;
	struct pd_bytes left = { pd_framer_mapped_records(framer).bytes, .offset = source->offset };
	uint64_t room =
		raw->allowance.size - PD_MIN(pd_size_in_memory(raw, source), raw->allowance.size);

	pd_measure_ahead(&raw->order.measurer, &raw->recording->events, &left,
			 PD_MAX(PD_MIN(pd_crew_size(raw->crew), MOST_WALKERS) * PD_SLICE_SIZE,
				PD_MIN(wanted, room)),
			 raw->crew);
}

static size_t queue(struct pd_raw_reader *raw, const struct pd_bytes *bytes)
{
	uint64_t time = 0;
	size_t size = sorts(raw->recording)
			      ? pd_order_add(&raw->order, &raw->recording->events, bytes, &time)
			      : 0;

	raw->current->latest = PD_MAX(raw->current->latest, time);
	raw->recording->has_records |= size;
	if (PD_UNLIKELY(raw->order.held_bytes > PD_MAX_HELD_BYTES))
		let_go_early(raw);
	return size;
}

static void end_round(struct pd_raw_reader *raw)
{
	uint64_t offset = raw->strands.items->framer.source->offset;

	raw->longest_round = PD_MAX(raw->longest_round, offset - raw->round_start);
	raw->round_start = offset;
	if (raw->strands.count == 1)
		pd_order_release_until(&raw->order, raw->latest_at_marker);
	raw->latest_at_marker = raw->order.latest;
}

/* Takes a run or a marker that has been read already. A busy perf writes very short rounds. */
static bool take_what_is_at_hand(struct pd_raw_reader *raw)
{
	struct pd_framer *framer = &raw->current->framer;
	struct pd_bytes bytes = pd_framer_peek(framer);
	size_t size = sizeof(struct perf_event_header);

	if (framer->swap || framer->is_damaged)
		return false;
	if (pd_starts_with_marker(bytes.text))
		end_round(raw);
	else if (!(size = queue(raw, &bytes)))
		return false;
	pd_framer_skip(framer, size);
	raw->current->texts_in_a_row = 0;
	return true;
}

/* False if the record is to take effect at once. */
static bool absorb(struct pd_raw_reader *raw, struct pd_bytes *record)
{
	struct pd_recording *recording = raw->recording;
	uint32_t type = pd_type_of(record->text, recording->swap);

	raw->current->texts_in_a_row =
		type >= LEAST_TYPE_OF_TEXT ? raw->current->texts_in_a_row + 1 : 0;
	if (raw->current->texts_in_a_row > MOST_TEXTS_IN_A_ROW)
		raw->current->framer.is_damaged = !pd_damage_at(
			raw->current->framer.source, record->offset,
			"stopped reading after %d invalid records in a row", MOST_TEXTS_IN_A_ROW);
	if (type == PD_RECORD_FINISHED_ROUND) {
		end_round(raw);
		return true;
	}
	record->is_foreign = !pd_is_kernel_type(type) || !recording->events.list.count;
	if (record->is_foreign) {
		pd_run_measurer_stop(&raw->order.measurer);
		return false;
	}
	recording->has_records = true;
	if (recording->swap) {
		record->text = pd_swap_record(&raw->native, &recording->events, record->text);
		record->stable = false;
	}
	return queue(raw, record);
}

/* A round that has been long so far is likely to go on. */
static uint64_t likely_rest_of_round(const struct pd_raw_reader *raw, uint64_t offset)
{
	return PD_MIN(offset - raw->round_start,
		      (uint64_t)SLICES_PER_THREAD * pd_crew_size(raw->crew) * PD_SLICE_SIZE);
}

bool pd_raw_reader_read_on(struct pd_raw_reader *raw, struct pd_bytes *record)
{
	while (raw->current && !raw->recording->source->diag->failed) {
		struct pd_strand *strand = raw->current;
		uint64_t offset = strand->framer.source->offset;

		if (offset >= strand->next_tidying)
			pd_tidy_pages(raw, strand);
		walk_ahead(raw, likely_rest_of_round(raw, offset));
		if (strand != raw->strands.items && offset >= raw->turn_end)
			change_turns(raw);
		else if (take_what_is_at_hand(raw))
			;
		else if (!pd_framer_next(&strand->framer, record))
			end_strand(raw);
		else if (!absorb(raw, record))
			return true;
		if (raw->order.due && pd_order_take(&raw->order, &raw->recording->events, record))
			return true;
	}
	return false;
}

struct pd_bytes pd_raw_reader_gather(struct pd_raw_reader *raw, struct pd_stretch *stretch,
				     size_t size)
{
	const struct pd_events *events = &raw->recording->events;
	const struct pd_source *source = raw->recording->source;
	struct pd_bytes record, other = { 0 };

	if (stretch->copies.capacity < size + PD_MAX_RECORD_SIZE)
		pd_buf_release(&stretch->copies); /* growing would copy it */
	pd_buf_room(&stretch->copies, size + PD_MAX_RECORD_SIZE);
	pd_forget_spent_stretches(raw);
	for (uint64_t due = 0; stretch->size < size;) {
		/* It takes all that it can at once, so once in each round is enough. */
		if (!stretch->must_be_in_order && raw->order.due != due) {
			due = raw->order.due;
			if (pd_order_take_pieces(&raw->order, events, stretch, size))
				break;
		}
		pd_order_take_samples(&raw->order, events, stretch, size);
		raw->holds_stretch = stretch->follows_one_in_use || stretch->size;
		/* What a pipe has brought must not wait. A large round leaves memory before the
		 * next comes. */
		bool reads_on =
			S_ISREG(source->status.st_mode) &&
			(stretch->follows_one_in_use || !stretch->size || !source->mapping.bytes ||
			 source->offset - source->forgotten < LARGE_ROUND);

		if (stretch->size >= size || !(pd_order_take(&raw->order, events, &record) ||
					       (reads_on && pd_raw_reader_read_on(raw, &record))))
			break;
		if (pd_header_of(record.text).type != PERF_RECORD_SAMPLE || record.is_foreign) {
			other = record;
			break;
		}
		uint64_t time = pd_time_of(events, record.text);

		pd_stretch_add(stretch, record, time == PD_NO_TIME ? 0 : time);
	}
	raw->holds_stretch = false;
	raw->gathered += stretch->size;
	/*
	 * A whole round has to be walked before any of it can be taken. Lanes that keep the order
	 * have so much more to do that it is not worth the memory.
	 */
	if (!stretch->must_be_in_order)
		walk_ahead(raw, PD_MIN(raw->longest_round + size, STRETCHES_AHEAD * size));
	return other;
}

static bool is_padding(struct pd_text bytes)
{
	while (bytes.length && !bytes.bytes[0])
		bytes = pd_text_after(bytes, 1);
	return bytes.length < PD_WORD; /* some writers fill the last word with anything */
}

/* The header says where they end, so even a damaged recording can be passed. */
static void pass_sections(struct pd_raw_reader *raw)
{
	struct pd_source *source = raw->recording->source;
	struct pd_framer *framer = &raw->strands.items->framer;

	if (raw->layout.end > source->offset)
		pd_source_consume(source,
				  PD_MIN(raw->layout.end - source->offset, source->window.length));
	for (size_t padding = 0; padding < PD_MIN(source->window.length, (size_t)PD_WORD);
	     padding++) {
		struct pd_text rest = pd_text_after(source->window, padding);

		if ((!padding || rest.length >= PD_WORD) && pd_starts_as_perf_data(rest)) {
			pd_source_consume(source, padding);
			framer->is_at_end = true;
			return;
		}
	}
	if (!framer->is_at_end || is_padding(source->window))
		return;
	raw->recording->is_damaged = true;
	pd_damage_at(source, source->offset,
		     "%zu bytes after the end of the recording were not read",
		     source->window.length);
}

void pd_raw_reader_close(struct pd_raw_reader *raw)
{
	struct pd_recording *recording = raw->recording;
	const char *missing = NULL;

	pd_run_measurer_stop(&raw->order.measurer);
	PD_EACH (strand, raw->strands) {
		struct pd_source *source = strand->framer.source;

		pd_source_check_unchanged(source, true);
		if (source->mapping.bytes)
			pd_source_page_out(source, source->forgotten,
					   source->window.bytes - source->mapping.bytes,
					   &raw->pager);
	}
	if (raw->order.saw_change)
		pd_source_fail_changed(recording->source);
	if (!raw->strands.count || recording->source->diag->failed)
		return;
	if (raw->layout.end)
		pass_sections(raw);
	if (recording->is_damaged)
		return;
	if (recording->has_start_mark && !recording->has_end_mark)
		missing = "the recording has no end mark: it is truncated, or its writer was "
			  "killed or is still running";
	else if (!recording->events.list.count || (!raw->layout.end && !recording->has_records))
		missing = "the recording is truncated: it ends before its first record";
	if (missing)
		recording->is_damaged =
			!pd_damage_at(recording->source, recording->source->offset, "%s", missing);
}

void pd_raw_reader_release(struct pd_raw_reader *raw)
{
	pd_pager_finish(&raw->pager);
	PD_EACH (strand, raw->strands) {
		pd_framer_release(&strand->framer);
		if (strand != raw->strands.items)
			pd_source_free(strand->framer.source);
	}
	free(raw->strands.items);
	pd_order_release(&raw->order);
	pd_buf_release(&raw->native);
}
