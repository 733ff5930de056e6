#include "format/script/heading.h"

#include "format/script/words.h"

#include <ctype.h>

enum {
	COMM_WIDTH = 16,    /* the kernel's are shorter */
	LONGEST_COMM = 256, /* other recorders' may not be */
	ID_WIDTH = 5,
	NEW_ID_WIDTH = 7,
	MISC_WIDTH = 6,
	SECONDS_WIDTH = 5,
	PERIOD_WIDTH = 10,
};

struct scan {
	struct pd_heading *heading;
	struct pd_word word; /* the first of heading->rest */
};

static bool fills(size_t width, size_t length, size_t column)
{
	return width == PD_MAX(length, column);
}

static bool word_fills(struct pd_word word, size_t column)
{
	return fills(word.width, word.text.length, column);
}

/* Steps over the word, and the padding after it if that makes it `width` wide. */
static void take(struct scan *scan, unsigned columns, bool is_aligned, size_t width)
{
	struct pd_heading *heading = scan->heading;

	while (scan->word.width < width && scan->word.width + 1 < heading->rest.length &&
	       heading->rest.bytes[scan->word.width + 1] == ' ')
		scan->word.width++;
	heading->columns |= columns;
	heading->is_aligned &= is_aligned;
	heading->rest = pd_after_word(heading->rest, scan->word);
	scan->word = pd_first_word(heading->rest);
}

static bool parse_id(struct pd_text text, int32_t *id)
{
	uint64_t number = -1;

	if (!pd_text_is(text, "-1") && (!pd_parse_decimal(text, &number) || number > INT32_MAX))
		return false;
	*id = (int32_t)number;
	return true;
}

/* Cuts the word's first and last byte off, if they are these. A `first` of 0 asks for none. */
static bool unwrap(struct pd_word word, char first, char last, struct pd_text *inside)
{
	if (word.text.length < 2 || word.text.bytes[word.text.length - 1] != last ||
	    (first && word.text.bytes[0] != first))
		return false;
	*inside = pd_text_after(word.text, !!first);
	inside->length--;
	return true;
}

static void take_task(struct scan *scan)
{
	struct pd_word word = scan->word,
		       next = pd_first_word(pd_after_word(scan->heading->rest, word));
	struct pd_text tid = word.text, pid = tid, inside;
	int32_t id;

	pd_text_split(&tid, '/', &pid);
	if (!parse_id(pid, &id))
		return;
	if (tid.bytes && parse_id(tid, &scan->heading->tid)) {
		size_t width = word.width - tid.length - 1;

		scan->heading->pid = id;
		take(scan, PD_HAS_PID | PD_HAS_TID,
		     width <= PD_MAX(pid.length, ID_WIDTH) || width == NEW_ID_WIDTH,
		     width + 1 + (width == NEW_ID_WIDTH ? NEW_ID_WIDTH : ID_WIDTH));
	} else if (!tid.bytes &&
		   (word.width < PERIOD_WIDTH || unwrap(next, '[', ']', &inside) ||
		    (unwrap(next, 0, ':', &inside) && isdigit((uint8_t)*inside.bytes)))) {
		scan->heading->tid = id;
		take(scan, PD_HAS_TID, word_fills(word, ID_WIDTH) || word.width == NEW_ID_WIDTH, 0);
	}
}

static void take_cpu(struct scan *scan)
{
	struct pd_text number;

	if (unwrap(scan->word, '[', ']', &number) &&
	    parse_id(pd_text_is(number, "-01") ? PD_TEXT("-1") : number, &scan->heading->cpu))
		take(scan, PD_HAS_CPU, word_fills(scan->word, 0) && number.length >= 3, 0);
	if (scan->heading->cpu < 0)
		scan->heading->cpu = PD_NO_ID;
}

static void take_misc(struct scan *scan)
{
	static const char letters[] = "KUHGgMESp"; /* the first five in the order of enum pd_mode */
	struct pd_text rest = scan->heading->rest;
	size_t length = scan->word.width;

	if (length >= MISC_WIDTH || rest.length < MISC_WIDTH || length != scan->word.text.length ||
	    memcmp(rest.bytes + length, "      ", MISC_WIDTH - length) != 0)
		return;
	for (size_t i = 0; i < length; i++)
		if (!rest.bytes[i] || !strchr(letters, rest.bytes[i]))
			return;
	size_t mode = strchr(letters, rest.bytes[0]) - letters + 1;

	scan->heading->mode = mode <= PD_MODE_GUEST_USER ? mode : PD_MODE_NONE;
	take(scan, PD_HAS_MISC, true, MISC_WIDTH - 1);
}

/* The word's whole seconds, if it is meant as a time. */
static size_t count_seconds(struct pd_text word)
{
	size_t digits = 0;

	while (digits < word.length && isdigit((uint8_t)word.bytes[digits]))
		digits++;
	return digits < word.length && word.bytes[digits] == '.' ? digits : 0;
}

static void take_time(struct scan *scan)
{
	size_t seconds = count_seconds(scan->word.text);
	size_t padding = scan->word.width - scan->word.text.length;
	struct pd_text time;
	uint64_t nanoseconds;

	if (!seconds || !unwrap(scan->word, 0, ':', &time) ||
	    !pd_parse_scaled(time, 9, &nanoseconds))
		return;
	scan->heading->time = nanoseconds;
	take(scan, PD_HAS_TIME,
	     time.length > seconds + 6 && fills(padding + seconds, seconds, SECONDS_WIDTH), 0);
}

/* Not the "fd: 0x3" that starts a payload. A tracepoint's name has a colon of its own. */
static bool is_event(struct pd_text text, struct pd_text *name)
{
	struct pd_word word = pd_first_word(text);

	return unwrap(word, 0, ':', name) && !count_seconds(*name) &&
	       (memchr(name->bytes, ':', name->length) ||
		!pd_text_starts(pd_after_word(text, word), PD_TEXT("0x")));
}

static void take_period_and_event(struct scan *scan)
{
	struct pd_heading *heading = scan->heading;
	bool is_aligned = word_fills(scan->word, PERIOD_WIDTH);
	struct pd_text name;
	uint64_t period;

	if (pd_parse_decimal(scan->word.text, &period) &&
	    ((is_aligned && scan->word.width < PD_ADDRESS_WIDTH) ||
	     is_event(pd_after_word(heading->rest, scan->word), &name))) {
		heading->period = period;
		take(scan, PD_HAS_PERIOD, is_aligned, 0);
	}
	if (pd_text_starts(scan->word.text, PD_TEXT(PD_SIDE_RECORD))) {
		heading->columns |= PD_HAS_EVENT;
		heading->event = PD_TEXT(PD_SIDE_RECORD);
		return;
	}
	const char *start = scan->word.text.bytes;

	/* perf names an event by its number as "raw 0x1a8". */
	if (pd_text_is(scan->word.text, "raw") &&
	    is_event(pd_after_word(heading->rest, scan->word), &name))
		take(scan, 0, true, 0);
	if (is_event(heading->rest, &name)) {
		heading->event = (struct pd_text){ start, name.bytes + name.length - start };
		take(scan, PD_HAS_EVENT, true, 0);
	}
}

/* The reading in which the comm is the line's first `length` bytes. False if it makes no sense. */
static bool read_columns(struct pd_text line, size_t length, struct pd_heading *heading)
{
	struct pd_text comm = { line.bytes, length };
	uint64_t address;

	while (comm.length && comm.bytes[0] == ' ')
		comm = pd_text_after(comm, 1);
	*heading = pd_empty_heading();
	heading->columns = comm.length ? PD_HAS_COMM : 0;
	heading->comm = comm;
	heading->rest = pd_text_after(line, length ? PD_MIN(length + 1, line.length) : 0);
	heading->comm_is_padded =
		length == COMM_WIDTH && comm.length < length && length < line.length;
	heading->is_aligned = heading->comm_is_padded || comm.length == length;
	struct scan scan = { heading, pd_first_word(heading->rest) };

	take_task(&scan);
	take_cpu(&scan);
	take_misc(&scan);
	take_time(&scan);
	take_period_and_event(&scan);

	unsigned columns = heading->columns;
	bool has_address = scan.word.width >= PD_ADDRESS_WIDTH && scan.word.width <= PD_IP_WIDTH &&
			   pd_word_is_address(scan.word, &address);
	bool has_padding = heading->comm_is_padded || pd_text_ends(line, PD_TEXT(" "));
	bool has_number = columns & (PD_HAS_TID | PD_HAS_CPU | PD_HAS_PERIOD);

	heading->is_sure =
		(columns & PD_HAS_TIME) || pd_text_is(heading->event, PD_SIDE_RECORD) ||
		(has_address && (columns || scan.word.width == PD_IP_WIDTH)) ||
		((columns & PD_HAS_EVENT) && has_number) ||
		(heading->is_aligned && has_number && has_padding) ||
		(heading->comm_is_padded && (!scan.word.width || (columns & PD_HAS_EVENT)));
	/* A bare payload is told from prose only by its pairs. */
	if (!heading->is_sure && heading->event.length &&
	    memchr(heading->event.bytes, ':', heading->event.length))
		heading->is_sure =
			memchr(heading->rest.bytes, '=', scan.word.width) ||
			pd_text_starts(pd_after_word(heading->rest, scan.word), PD_TEXT("0x"));
	return heading->is_sure || (columns && !scan.word.text.length);
}

/*
 * Text that went through a mail or a web page has lost its padding, and then "app 42" fits the
 * widths only as a comm. So a reading without a tid needs more in its favour than its fit.
 */
static bool fits(struct pd_text line, unsigned usual, const struct pd_heading *heading)
{
	if (!heading->is_aligned || heading->comm_is_padded || !heading->comm.length ||
	    (heading->columns & PD_HAS_TID))
		return heading->is_aligned;
	if (usual)
		return !(usual & PD_HAS_TID);
	return memmem(line.bytes, heading->rest.bytes - line.bytes, "  ", 2) ||
	       (!(heading->columns & PD_HAS_TIME) && pd_text_ends(line, PD_TEXT(" ")));
}

enum merit {
	ENDS_CLEANLY = 1 << 0, /* the comm has no space at its end */
	COLUMNS = 1 << 1,      /* times the set */
	FITS = 1 << 9,
	NAMES_EVENT = 1 << 10,
	SHORT_COMM = 1 << 11,
	TIMED = 1 << 12,
	AS_USUAL = 1 << 13,
};

static unsigned merit_of(struct pd_text line, unsigned usual, const struct pd_heading *heading)
{
	bool is_short = heading->comm.length < COMM_WIDTH;

	return !pd_text_ends(heading->comm, PD_TEXT(" ")) * ENDS_CLEANLY +
	       heading->columns * COLUMNS + fits(line, usual, heading) * FITS +
	       !!(heading->columns & PD_HAS_EVENT) * NAMES_EVENT + is_short * SHORT_COMM +
	       !!(heading->columns & PD_HAS_TIME) * TIMED +
	       (is_short && heading->is_aligned && heading->columns == usual) * AS_USUAL;
}

/* Then no longer comm need be tried. */
static bool is_beyond_doubt(const struct pd_heading *heading)
{
	return heading->is_aligned && (heading->columns & PD_HAS_TID) &&
	       (heading->columns & (PD_HAS_TIME | PD_HAS_EVENT)) && heading->comm.length;
}

/* After a word, or after one more space: the kernel may cut a name there. */
static bool may_end_comm(struct pd_text line, size_t at)
{
	return !at || ((at == line.length || line.bytes[at] == ' ') &&
		       (line.bytes[at - 1] != ' ' || (at > 1 && line.bytes[at - 2] != ' ')));
}

bool pd_parse_heading(struct pd_text line, unsigned usual, struct pd_heading *heading)
{
	struct pd_heading other;
	unsigned best = 0, rival = 0;

	if (line.length > COMM_WIDTH && line.bytes[0] == ' ' && may_end_comm(line, COMM_WIDTH) &&
	    read_columns(line, COMM_WIDTH, heading) && is_beyond_doubt(heading))
		return true;
	for (size_t at = 0; at <= PD_MIN(line.length, LONGEST_COMM); at++) {
		if (best && (best >= AS_USUAL || at > COMM_WIDTH) && is_beyond_doubt(heading))
			break;
		if (!may_end_comm(line, at) || !read_columns(line, at, &other))
			continue;
		unsigned merit = merit_of(line, usual, &other);

		if (merit > best)
			*heading = other;
		rival = PD_MAX(rival, other.is_aligned ? (merit | FITS) % AS_USUAL : 0);
		best = PD_MAX(best, merit);
	}
	/* Another reading fits the widths, and lost only for what came before or for want of it. */
	if (best && rival > (best % AS_USUAL | heading->is_aligned * FITS))
		heading->is_ambiguous = !heading->comm_is_padded &&
					(heading->is_aligned || heading->columns != usual);
	return best;
}
