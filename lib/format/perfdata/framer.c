#include "format/perfdata/framer.h"

#include "base/cursor.h"
#include "format/perfdata/events.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	HEADER_SIZE = sizeof(struct perf_event_header),
	LONGEST_PEEK = 1 << 20,
	LONGEST_STRAY_TEXT = 4096,
};

bool pd_damage_at(const struct pd_source *source, uint64_t offset, const char *format, ...)
{
	char why[256];

	PD_PRINT_INTO(why, format);
	pd_say(source->diag, PD_LOSS, "%s: offset 0x%" PRIx64 ": %s", source->name, offset, why);
	return false;
}

bool pd_starts_as_perf_data(struct pd_text bytes)
{
	bytes.length = PD_MIN(bytes.length, sizeof(uint64_t));
	return bytes.length && (pd_text_starts(PD_TEXT("PERFILE2"), bytes) ||
				pd_text_starts(PD_TEXT("2ELIFREP"), bytes) ||
				pd_text_starts(PD_TEXT(PD_MAGIC_V1), bytes));
}

struct pd_bytes pd_framer_peek(const struct pd_framer *framer)
{
	const struct pd_source *source = framer->source;
	struct pd_bytes bytes = { .text = source->window,
				  .offset = source->offset,
				  .stable = source->mapping.bytes };

	if (framer->is_unpacking)
		return (struct pd_bytes){ .text = framer->unpacked,
					  .offset = framer->packed_offset,
					  .were_packed = true };
	uint64_t most = PD_MIN(framer->end - source->offset, (uint64_t)LONGEST_PEEK);

	bytes.text.length = PD_MIN(bytes.text.length, most);
	return bytes;
}

void pd_framer_skip(struct pd_framer *framer, size_t size)
{
	if (framer->is_unpacking)
		framer->unpacked = pd_text_after(framer->unpacked, size);
	else
		pd_source_consume(framer->source, size);
}

static bool stop_damaged(struct pd_framer *framer)
{
	framer->is_damaged = true;
	framer->is_unpacking = false;
	return false;
}

/* False once the last compressed record has nothing more to give. */
static bool unpack_more(struct pd_framer *framer)
{
	const char *fault;
	bool has_more = pd_unpacker_next(framer->unpacker, &framer->unpacked, &fault);

	if (!fault)
		return has_more;
	pd_damage_at(framer->source, framer->packed_offset, "cannot decompress: %s", fault);
	return stop_damaged(framer);
}

static bool take_record(struct pd_framer *framer, struct pd_bytes *record)
{
	*record = pd_framer_peek(framer);
	size_t size = pd_header_in(record->text, framer->swap).size;

	if (size < HEADER_SIZE || size > record->text.length)
		return false;
	record->text.length = size;
	pd_framer_skip(framer, size);
	return true;
}

static bool has_impossible_size(struct pd_framer *framer, const struct pd_bytes *bytes)
{
	unsigned size = pd_header_in(bytes->text, framer->swap).size;

	if (bytes->text.length < HEADER_SIZE || size >= HEADER_SIZE)
		return false;
	pd_damage_at(framer->source, bytes->offset,
		     "a record's size is %u, so nothing after it can be read", size);
	return !stop_damaged(framer);
}

/* The rest of a record that straddles two compressed ones waits in `unpacked`. */
static bool next_unpacked(struct pd_framer *framer, struct pd_bytes *record)
{
	while (!take_record(framer, record))
		if (has_impossible_size(framer, record) || !unpack_more(framer))
			return framer->is_unpacking = false;
	return true;
}

/* `perf record -o - 2>&1` leaves perf's closing words after the records. */
static bool skip_stray_text(struct pd_framer *framer, struct pd_text rest)
{
	if (framer->end != PD_TO_THE_END || framer->is_ring_file || rest.length <= HEADER_SIZE ||
	    rest.length > LONGEST_STRAY_TEXT)
		return false;
	for (size_t i = 0; i < rest.length; i++)
		if (!isprint((unsigned char)rest.bytes[i]) && rest.bytes[i] != '\n')
			return false; /* a tab, above all: lines of ours are data */
	pd_say(framer->source->diag, PD_WARNING,
	       "%s: offset 0x%" PRIx64 ": skipped %zu bytes of text after the last record",
	       framer->source->name, framer->source->offset, rest.length);
	pd_source_consume(framer->source, rest.length);
	return true;
}

/* The file's own records are whole, but the stream inside the compressed ones may not be. */
static bool stop_after_last_record(struct pd_framer *framer)
{
	framer->is_at_end = true;
	if (!framer->unpacked.length &&
	    !(framer->unpacker && pd_unpacker_is_cut_short(framer->unpacker)))
		return false;
	pd_damage_at(framer->source, framer->packed_offset,
		     "the compressed data is cut short, so its last records are missing; "
		     "perf record -z sometimes leaves them unwritten");
	return stop_damaged(framer);
}

static bool stop_at_end(struct pd_framer *framer, const struct pd_bytes *rest)
{
	size_t left = rest->text.length;
	unsigned size =
		left < HEADER_SIZE ? HEADER_SIZE : pd_header_in(rest->text, framer->swap).size;

	if (left && !skip_stray_text(framer, rest->text))
		pd_damage_at(framer->source, rest->offset, "record needs %u bytes, %zu remain",
			     size, left);
	else if (framer->end != PD_TO_THE_END && rest->offset < framer->end)
		pd_damage_at(framer->source, rest->offset,
			     "the file is truncated: its records should end at 0x%" PRIx64,
			     framer->end);
	else
		return stop_after_last_record(framer);
	return stop_damaged(framer);
}

static bool skip_open_table(struct pd_framer *framer)
{
	struct pd_cursor cursor = pd_cursor_over(framer->source->window, framer->swap);

	if (framer->end != PD_TO_THE_END || pd_take_u64(&cursor) != PD_OPEN_TABLE)
		return false;
	uint64_t size = pd_take_u64(&cursor);

	if (size < sizeof(struct pd_file_section) || size > framer->source->window.length)
		return false;
	pd_source_consume(framer->source, size);
	return true;
}

static bool next_plain(struct pd_framer *framer, struct pd_bytes *record)
{
	struct pd_source *source = framer->source;

	while (skip_open_table(framer))
		;
	if (pd_source_fill(source, HEADER_SIZE)) {
		/* Another recording, joined on with cat. */
		if (framer->end == PD_TO_THE_END && pd_starts_as_perf_data(source->window))
			return stop_at_end(framer, &(struct pd_bytes){ .offset = source->offset });
		pd_source_fill(source, pd_header_in(source->window, framer->swap).size);
	}
	return take_record(framer, record) ||
	       (!has_impossible_size(framer, record) && stop_at_end(framer, record));
}

struct pd_file_records pd_framer_mapped_records(const struct pd_framer *framer)
{
	const struct pd_source *source = framer->source;
	size_t size = source->mapping.bytes
			      ? PD_MIN(source->window.length, framer->end - source->offset)
			      : 0;

	return (struct pd_file_records){ { source->window.bytes, size },
					 source->offset,
					 framer->swap };
}

void pd_framer_offer(struct pd_framer *framer, struct pd_unpacker *unpacker)
{
	if (pd_unpacker_resume(unpacker, pd_framer_mapped_records(framer)))
		framer->unpacker = unpacker;
}

/* False if the record is not a compressed one. */
static bool start_unpacking(struct pd_framer *framer, const struct pd_bytes *record)
{
	struct pd_text data;
	enum pd_packing packing = pd_packing_of(record->text, framer->swap, &data);

	if (packing == PD_BADLY_PACKED) {
		pd_damage_at(framer->source, record->offset, "compressed data overruns its record");
		stop_damaged(framer);
	} else if (packing == PD_PACKED) {
		if (!framer->unpacker)
			framer->unpacker = framer->own_unpacker = pd_unpacker_new(framer->crew);
		pd_unpacker_enter(framer->unpacker, data, pd_framer_mapped_records(framer),
				  &framer->unpacked);
		framer->packed_offset = record->offset;
		framer->is_unpacking = true;
	}
	return packing != PD_NOT_PACKED;
}

bool pd_framer_next(struct pd_framer *framer, struct pd_bytes *record)
{
	while (!framer->is_damaged) {
		if (framer->is_unpacking) {
			if (next_unpacked(framer, record))
				return true;
		} else if (!next_plain(framer, record)) {
			break;
		} else if (!start_unpacking(framer, record)) {
			return true;
		}
	}
	return false;
}

bool pd_framer_take_payload(struct pd_framer *framer, uint64_t size, struct pd_buf *kept)
{
	for (uint64_t left = size; left;) {
		struct pd_bytes bytes = pd_framer_peek(framer);

		if (!bytes.text.length) {
			if (framer->is_unpacking ? unpack_more(framer)
						 : bytes.offset < framer->end &&
							   pd_source_fill(framer->source, 1))
				continue;
			pd_damage_at(framer->source, bytes.offset,
				     "a payload of %" PRIu64 " bytes lacks its last %" PRIu64, size,
				     left);
			return stop_damaged(framer);
		}
		bytes.text.length = PD_MIN(bytes.text.length, left);
		if (kept)
			pd_put_text(kept, bytes.text);
		pd_framer_skip(framer, bytes.text.length);
		left -= bytes.text.length;
	}
	return true;
}

void pd_framer_release(struct pd_framer *framer)
{
	if (framer->unpacker)
		pd_unpacker_stop(framer->unpacker);
	pd_unpacker_cleanup(&framer->own_unpacker);
}

static void skip_samples(struct pd_framer *framer)
{
	struct pd_text all = pd_framer_peek(framer).text, rest = all;

	for (size_t size; !framer->swap && !framer->is_damaged && (size = pd_first_size(rest)) &&
			  pd_header_of(rest).type == PERF_RECORD_SAMPLE;
	     rest = pd_text_after(rest, size))
		pd_prefetch_records((struct pd_text){ rest.bytes, size });
	pd_framer_skip(framer, all.length - rest.length);
}

bool pd_framer_next_other(struct pd_framer *framer, struct pd_bytes *record)
{
	struct pd_source *source = framer->source;

	do {
		skip_samples(framer);
		if (source->mapping.bytes && source->offset >= source->forgotten + LONGEST_PEEK)
			pd_source_forget(source, source->window.bytes, NULL);
		if (!pd_framer_next(framer, record))
			return false;
	} while (pd_type_of(record->text, framer->swap) == PERF_RECORD_SAMPLE);
	return true;
}
