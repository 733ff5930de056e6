#include "format/lines/bare_samples.h"

#include "format/lines/strides.h"

#define KIND "sample\t"
#define NO_STACK "\t-\t-\t-\n"

enum {
	KIND_LENGTH = sizeof(KIND) - 1,
	NO_STACK_LENGTH = sizeof(NO_STACK) - 1,
	STENCIL_BITS = 9,
	STENCIL_STRIDES = 3,
	/* No symbol starts before this. A newline in an earlier field fails that field's check. */
	BEFORE_SYMBOL = 32,
	REACH = 4 * PD_STRIDE, /* of the loads, from anywhere in a line */
	MOST_BYTES = 1 << 16,  /* at once */
	LONGEST_PAUSE = 63,
};

/* The middle of a line: fields 3 to 11, with the tabs around them. */
struct pd_stencil {
	uint8_t length;
	uint8_t period_start, period_length, ip_start, ip_length;
	enum pd_mode mode;
	int32_t cpu, pid, tid;
	pd_name event, comm, path;
	struct pd_byte_ranges ranges[STENCIL_STRIDES] __attribute__((aligned(PD_STRIDE)));
};

struct vectors {
	pd_bits_of_byte *bits_of;
	pd_range_check *fits;
};

/* By the cpu, pid and tid, where the tabs are, and the end of the path. */
PD_INLINE struct pd_stencil *stencil_for(struct pd_stencil *stencils, struct pd_text middle,
					 uint64_t tabs)
{
	uint64_t hash = PD_LOAD(uint64_t, middle.bytes) + middle.length;

	hash = hash * PD_SCATTER + PD_LOAD(uint64_t, middle.bytes + 8);
	hash = (hash ^ hash >> 32) +
	       (tabs << (PD_STRIDE - PD_MIN(middle.length, (size_t)PD_STRIDE)));
	hash = hash * PD_SCATTER + PD_LOAD(uint64_t, middle.bytes + middle.length - 10);
	return &stencils[hash * PD_SCATTER >> (64 - STENCIL_BITS)];
}

static void allow(struct pd_stencil *stencil, size_t at, uint8_t least, uint8_t most)
{
	pd_allow_bytes(&stencil->ranges[at / PD_STRIDE], at % PD_STRIDE, least, most);
}

static void cut_stencil(struct pd_stencil *stencils, struct pd_text middle, struct pd_text period,
			struct pd_text ip, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_stencil *stencil =
		stencil_for(stencils, middle, pd_bits_by_blocks(middle.bytes, '\t'));

	*stencil = (struct pd_stencil){ middle.length, period.bytes - middle.bytes,
					period.length, ip.bytes - middle.bytes,
					ip.length,     sample->mode,
					record->cpu,   record->pid,
					record->tid,   sample->event,
					sample->comm,  .path = sample->path };
	for (size_t i = 0; i < STENCIL_STRIDES; i++)
		memset(stencil->ranges[i].limits, INT8_MAX, PD_STRIDE);
	for (size_t i = 0; i < middle.length; i++)
		allow(stencil, i, middle.bytes[i], middle.bytes[i]);
	for (size_t i = 0; i < period.length; i++)
		allow(stencil, stencil->period_start + i, '0', '9');
	for (size_t i = 0; i < ip.length; i++)
		allow(stencil, stencil->ip_start + i, '0', 'f');
}

static bool lasts(const struct pd_names *names, pd_name name)
{
	return name && !pd_name_is_passing(names, name);
}

void pd_bare_samples_learn(struct pd_bare_samples *samples, const struct pd_columns *columns,
			   const struct pd_record *record)
{
	if (!pd_text_is(pd_columns_from(columns, PD_COLUMN_STACK), "-\t-\t-"))
		return;
	if (samples->pause) {
		samples->pause--;
		return;
	}
	struct pd_text fields = pd_column_run(columns, PD_COLUMN_CPU, PD_COLUMN_PATH),
		       middle = { fields.bytes - 1, fields.length + 2 },
		       period = pd_column(columns, PD_COLUMN_PERIOD),
		       ip = pd_column(columns, PD_COLUMN_IP);

	if (middle.length > (size_t)STENCIL_STRIDES * PD_STRIDE ||
	    period.length > sizeof(uint64_t) || !pd_parse_short_hex(ip, &(uint64_t){ 0 }) ||
	    !lasts(columns->names, record->sample.comm) ||
	    !lasts(columns->names, record->sample.path))
		return;
	if (!samples->stencils)
		samples->stencils = pd_alloc_apart(sizeof(struct pd_stencil) << STENCIL_BITS);
	cut_stencil(samples->stencils, middle, period, ip, record);
	samples->are_likely = true;
}

/* Compares seven bytes, which is the length of both KIND and NO_STACK. */
PD_INLINE bool has_seven(const char *bytes, const char *wanted)
{
	return !(le64toh(PD_LOAD(uint64_t, bytes) ^ PD_LOAD(uint64_t, wanted)) << 8);
}

/* NULL if the line does not end by about `limit`. */
PD_INLINE const char *find_newline(const char *line, const char *limit, struct vectors with)
{
	for (const char *at = line + BEFORE_SYMBOL; at < limit; at += (size_t)2 * PD_STRIDE) {
		uint64_t near = with.bits_of(at, '\n'), far = with.bits_of(at + PD_STRIDE, '\n');
		uint64_t is_far = -(uint64_t)!near; /* no branch, as lines vary in length */

		if (PD_LIKELY(near | far))
			return at + (is_far & PD_STRIDE) + __builtin_ctzll(near | (far & is_far));
	}
	return NULL;
}

/* Of the field that ends there. The line's own start if that is too near to tell. */
PD_INLINE const char *find_start(const char *line, const char *end, struct vectors with)
{
	for (; end - line >= PD_STRIDE; end -= PD_STRIDE) {
		uint64_t tabs = with.bits_of(end - PD_STRIDE, '\t');

		if (PD_LIKELY(tabs))
			return end - __builtin_clzll(tabs);
	}
	return line;
}

PD_INLINE bool fits(const struct pd_stencil *stencil, struct pd_text middle, struct vectors with)
{
	return stencil->length == middle.length && with.fits(middle.bytes, stencil->ranges) &&
	       with.fits(middle.bytes + PD_STRIDE, &stencil->ranges[1]) &&
	       (PD_LIKELY(middle.length <= (size_t)2 * PD_STRIDE) ||
		with.fits(middle.bytes + (size_t)2 * PD_STRIDE, &stencil->ranges[2]));
}

/* Counts the first lines that fit a stencil. The middle of each starts `offset` bytes in. */
PD_INLINE size_t match_lines(struct pd_bare_samples *samples, struct pd_text text, size_t offset,
			     struct vectors with)
{
	const char *start = text.bytes, *newline,
		   *limit = start + PD_MIN(text.length, (size_t)MOST_BYTES) - REACH;
	struct pd_stencil *stencils = samples->stencils;
	struct pd_bare_line *line = samples->lines;

	for (; line < samples->lines + PD_LARGEST_BUNCH &&
	       (newline = find_newline(start, limit, with));
	     start = newline + 1, line++) {
		const char *symbol_end = newline + 1 - NO_STACK_LENGTH,
			   *symbol = find_start(start, symbol_end, with);
		struct pd_text middle = { start + offset, symbol - start - offset };

		if (PD_UNLIKELY(symbol < start + BEFORE_SYMBOL || symbol == symbol_end ||
				!has_seven(start, KIND) || !has_seven(symbol_end, NO_STACK)))
			break;
		line->stencil = stencil_for(stencils, middle, with.bits_of(middle.bytes, '\t'));
		if (PD_UNLIKELY(!fits(line->stencil, middle, with)))
			break;
		line->text = (struct pd_text){ start, newline - start };
		line->symbol = (struct pd_text){ symbol, symbol_end - symbol };
		line->symbol_slot = NULL;
	}
	return line - samples->lines;
}

#ifdef __x86_64__
PD_AVX2 static size_t match_with_avx2(struct pd_bare_samples *samples, struct pd_text text,
				      size_t offset)
{
	return match_lines(samples, text, offset,
			   (struct vectors){ pd_bits_with_avx2, pd_fits_with_avx2 });
}
#endif

static size_t match(struct pd_bare_samples *samples, struct pd_text text, size_t offset)
{
#ifdef __x86_64__
	if (pd_has_avx2())
		return match_with_avx2(samples, text, offset);
#endif
	return match_lines(samples, text, offset,
			   (struct vectors){ pd_bits_by_blocks, pd_fits_by_blocks });
}

static inline bool make_record(struct pd_record *record, const struct pd_bare_line *line,
			       const struct pd_recent_tenth *tenth)
{
	const struct pd_stencil *stencil = line->stencil;
	const char *start = line->text.bytes, *middle = line->symbol.bytes - stencil->length;
	struct pd_text ip = { middle + stencil->ip_start, stencil->ip_length };
	struct pd_sample *sample = &record->sample;

	if (PD_UNLIKELY(!pd_parse_short_hex(ip, &sample->ip) ||
			!pd_recall_time(tenth, start + KIND_LENGTH, &record->time)))
		return false;
	sample->period = pd_value_of_digits(
		(struct pd_text){ middle + stencil->period_start, stencil->period_length });
	pd_sample_clear(sample);
	record->kind = PD_SAMPLE;
	record->cpu = stencil->cpu;
	record->pid = stencil->pid;
	record->tid = stencil->tid;
	sample->event = stencil->event;
	sample->comm = stencil->comm;
	sample->path = stencil->path;
	sample->mode = stencil->mode;
	sample->has_ip = true;
	record->line = &line->text;
	record->line_head = (struct pd_text){ start, ip.bytes + ip.length - start };
	return true;
}

/* The loops are short, so that their cache misses overlap. */
static void find_symbol_slots(struct pd_bare_line *lines, size_t count,
			      const struct pd_columns *columns)
{
	bool has_any = false;

	for (struct pd_bare_line *line = lines; line < lines + count; line++) {
		if (pd_is_none(line->symbol))
			continue;
		__builtin_prefetch(line->symbol_slot = pd_recent_slot(columns, line->symbol));
		has_any = true;
	}
	for (struct pd_bare_line *line = lines; has_any && line < lines + count; line++)
		if (line->symbol_slot)
			__builtin_prefetch(line->symbol_slot->spelling);
}

size_t pd_bare_samples_parse(struct pd_bare_samples *samples, const struct pd_sample_parser *parser,
			     const struct pd_columns *columns, struct pd_text text)
{
	struct pd_recent_tenth tenth = parser->tenth;
	struct pd_bunch *bunch = &samples->bunch;
	size_t matched = text.length < REACH
				 ? 0
				 : match(samples, text, KIND_LENGTH + tenth.whole_length),
	       count = 0;

	while (count < matched &&
	       make_record(&bunch->records[count], &samples->lines[count], &tenth))
		bunch->records[count++].bunch = bunch;
	bunch->count = count;
	bunch->serial++;
	samples->given = 0;
	samples->are_likely = count == PD_LARGEST_BUNCH;
	samples->pause = count ? 0 : samples->next_pause;
	samples->next_pause = count ? 0 : PD_MIN(2 * samples->pause + 1, (uint32_t)LONGEST_PAUSE);
	if (!count)
		return 0;
	if (!pd_only_passes_lines(parser->needs))
		find_symbol_slots(samples->lines, count, columns);
	struct pd_text last = samples->lines[count - 1].text;

	return last.bytes + last.length + 1 - text.bytes;
}

void pd_bare_samples_release(struct pd_bare_samples *samples)
{
	free(samples->stencils);
}
