#include "format/pprof/samples.h"

#include "base/gzip_writer.h"
#include "format/pprof/proto.h"

enum {
	ROWS_IN_PART = 1 << 13,
	MEMBER_SIZE = 1 << 18, /* roughly at most, before it is compressed; it stays in the cache */
	REMEMBERED_SUMS = 8,
	ROWS_AHEAD = 8, /* for a prefetch */
};

/* The words of a row. */
enum {
	EVENT,
	LABELS,
	HIT,
	FIRST_ID,
};

struct pd_pprof_part {
	const struct pd_pprof_samples *all;
	uint32_t first_row, end_row;
	struct pd_buf packed;
	struct pd_task task;
};

static char *write_zeros(char *out, size_t count)
{
	return count ? (char *)memset(out, 0, count) + count : out;
}

/* Replaces what `room` holds, and leaves slack. */
static void encode_values(const struct pd_pprof_samples *all, pd_name event, struct pd_tally sum,
			  struct pd_buf *room)
{
	room->length = 0;
	size_t ordinal = pd_map_get(all->event_ordinals, event), count = all->event_ordinals->count;
	char *start = pd_buf_room(room, 2 * count + (size_t)3 * PD_LONGEST_VARINT + PD_SLACK);
	char *out = write_zeros(start, 2 * (ordinal - 1));

	out = pd_write_varint(pd_write_varint(out, sum.samples), sum.period);
	out = write_zeros(out, 2 * (count - ordinal));
	if (all->has_last_value)
		out = pd_write_varint(out, event == all->repeated_event ? sum.samples : 0);
	pd_buf_reach(room, out);
}

static size_t size_as_varint(uint64_t value)
{
	return PD_LIKELY(value < 1 << 21) ? 1 + (value >= 1 << 7) + (value >= 1 << 14)
					  : 1 + (63 - __builtin_clzll(value)) / 7;
}

static size_t size_as_field(size_t length)
{
	return 1 + size_as_varint(length) + length;
}

static inline char *write_field_head(char *out, unsigned field, size_t length)
{
	*out = (char)(field << 3 | WIRE_BYTES);
	return pd_write_varint(out + 1, length);
}

/* It may read up to seven bytes before the text, and spoils as many after what it writes. */
static char *write_backwards(char *out, struct pd_text text)
{
	for (size_t done = 0; done < text.length; done += sizeof(uint64_t)) {
		uint64_t word = __builtin_bswap64(
			PD_LOAD(uint64_t, text.bytes + text.length - done - sizeof(word)));

		memcpy(out + done, &word, sizeof(word));
	}
	return out + text.length;
}

static inline void put_sample(struct pd_buf *plain, const struct pd_pprof_areas *areas,
			      struct pd_run row, struct pd_text values, struct pd_text labels)
{
	struct pd_text ids = { (const char *)(row.names + FIRST_ID),
			       (row.count - FIRST_ID) * sizeof(pd_name) };
	uint32_t hit = row.names[HIT] ? pd_location_of_hit(areas, row.names[HIT]) : 0;

	if (ids.length)
		ids.length -=
			__builtin_clz(le32toh(row.names[row.count - 1])) / 8; /* the padding */
	size_t all_ids = (hit ? size_as_varint(hit) : 0) + ids.length;
	size_t size = size_as_field(all_ids) + size_as_field(values.length) + labels.length;
	char *out = pd_buf_room(plain, size_as_field(size) + PD_SLACK);

	out = write_field_head(out, PROFILE_SAMPLE, size);
	out = write_field_head(out, SAMPLE_LOCATIONS, all_ids);
	out = write_backwards(hit ? pd_write_varint(out, hit) : out, ids);
	/* Labels go before the values, as they tend to repeat along with the outer callers. */
	out = write_field_head(pd_write_with_slack(out, labels), SAMPLE_VALUES, values.length);
	pd_buf_reach(plain, pd_write_with_slack(out, values));
}

/* Most rows have one of a few sums, unless the period varies. */
struct recent_values {
	struct pd_tally sum;
	pd_name event;
	struct pd_buf encoded;
};

/* The area can be found only once its row has come. */
PD_PREFETCHER prefetch_rows(const struct pd_pprof_samples *all, uint32_t number)
{
	const struct pd_keyset *rows = &all->profile->rows;

	pd_keyset_prefetch(rows, number + 2 * ROWS_AHEAD);
	__builtin_prefetch(pd_hits_around(&all->locations->areas,
					  pd_run_at(rows, number + ROWS_AHEAD).names[HIT]));
}

static void encode_part(void *context)
{
	struct pd_pprof_part *part = context;
	const struct pd_pprof_samples *all = part->all;
	PD_LOCAL(pd_buf) plain = { 0 };
	struct recent_values recents[REMEMBERED_SUMS] = { 0 };

	pd_buf_room(&plain, MEMBER_SIZE + MEMBER_SIZE / 8);
	for (uint32_t number = part->first_row, end = part->end_row; number < end; number++) {
		struct pd_run row = pd_run_at(&all->profile->rows, number);
		struct pd_tally sum = all->profile->self.items[number];
		struct recent_values *recent = &recents[sum.samples % REMEMBERED_SUMS];

		if (end - number > 2 * ROWS_AHEAD)
			prefetch_rows(all, number);
		if (!recent->encoded.bytes || recent->event != row.names[EVENT] ||
		    recent->sum.samples != sum.samples || recent->sum.period != sum.period)
			encode_values(all, recent->event = row.names[EVENT], recent->sum = sum,
				      &recent->encoded);
		put_sample(&plain, &all->locations->areas, row, pd_buf_text(&recent->encoded),
			   all->labels[row.names[LABELS]]);
		if (plain.length >= MEMBER_SIZE || number + 1 == end) {
			pd_put_gzip_member(&part->packed, pd_buf_text(&plain), PD_GZIP_QUICK);
			plain.length = 0;
		}
	}
	for (size_t i = 0; i < REMEMBERED_SUMS; i++)
		pd_buf_release(&recents[i].encoded);
}

void pd_pprof_samples_start(struct pd_pprof_samples *samples)
{
	struct pd_pprof_areas *areas = &samples->locations->areas;
	size_t rows = samples->profile->self.count;

	pd_pprof_areas_start_noting(areas);
	for (uint32_t number = 0; number < rows; number++)
		pd_note_pprof_hit(areas, pd_run_at(&samples->profile->rows, number).names[HIT]);
	pd_pprof_areas_add_sites(areas, &samples->locations->sites);
	samples->part_count = pd_count_parts(rows, ROWS_IN_PART);
	samples->parts = pd_alloc(samples->part_count, sizeof(*samples->parts));
	for (size_t i = 0; i < samples->part_count; i++) {
		struct pd_pprof_part *part = &samples->parts[i];

		*part = (struct pd_pprof_part){ samples, i * ROWS_IN_PART,
						.end_row = PD_MIN((i + 1) * ROWS_IN_PART, rows) };
		pd_task_start(&part->task, samples->profile->crew, PD_NEEDED_SOON, encode_part,
			      part);
	}
}

bool pd_pprof_samples_write(struct pd_pprof_samples *samples, struct pd_output *output, bool waits)
{
	for (; samples->written < samples->part_count; samples->written++) {
		struct pd_pprof_part *part = &samples->parts[samples->written];

		if (!waits && !pd_task_is_done(&part->task))
			break;
		pd_task_await(&part->task);
		pd_keyset_free_before(&samples->profile->rows, part->first_row);
		if (!pd_output_write(output, pd_buf_text(&part->packed)))
			return false;
		pd_buf_release(&part->packed);
	}
	return true;
}

void pd_pprof_samples_release(struct pd_pprof_samples *samples)
{
	for (size_t i = 0; i < samples->part_count; i++) {
		pd_task_await(&samples->parts[i].task);
		pd_buf_release(&samples->parts[i].packed);
	}
	free(samples->parts);
}
