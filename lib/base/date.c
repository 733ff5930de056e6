#include "base/date.h"

#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#define NO_DATE "is not a date such as '2026-12-25 14:00', 2026-12-25T14:00:30Z or -10m"

enum {
	DAY = 24 * 60 * 60,
	LAST_YEAR = 2261, /* of 63 bits of nanoseconds */
};

void pd_put_date(struct pd_buf *out, uint64_t date, bool with_fraction)
{
	time_t seconds = (time_t)(date / PD_NANOSECONDS);
	struct tm parts;
	char text[32];

	pd_put(out, text, strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &parts)));
	if (with_fraction)
		pd_putf(out, ".%09" PRIu64, (uint64_t)(date % PD_NANOSECONDS));
	pd_put_char(out, 'Z');
}

static bool take_one_of(struct pd_text *text, const char *bytes)
{
	bool is_there = text->length && text->bytes[0] && strchr(bytes, text->bytes[0]);

	*text = pd_text_after(*text, is_there);
	return is_there;
}

static size_t count_digits(struct pd_text text)
{
	size_t count = 0;

	while (count < text.length && isdigit((uint8_t)text.bytes[count]))
		count++;
	return count;
}

static bool take_digits(struct pd_text *text, size_t least, size_t most, int *number)
{
	size_t count = PD_MIN(count_digits(*text), most);

	*number = 0;
	for (size_t i = 0; i < count; i++)
		*number = *number * 10 + text->bytes[i] - '0';
	*text = pd_text_after(*text, count);
	return count >= least;
}

/* 2026-12-25, 2026/12/25 or 20261225 */
static bool take_day(struct pd_text *text, struct tm *parts)
{
	bool has_year = take_digits(text, 4, 4, &parts->tm_year);
	bool is_parted = take_one_of(text, "-/");

	if (!has_year || !take_digits(text, 2 - is_parted, 2, &parts->tm_mon) ||
	    take_one_of(text, "-/") != is_parted ||
	    !take_digits(text, 2 - is_parted, 2, &parts->tm_mday))
		return false;
	parts->tm_year -= 1900;
	parts->tm_mon--;
	return true;
}

/* 14:00, 14:00:30.5 or 140030 */
static bool take_time(struct pd_text *text, struct tm *parts, uint64_t *fraction)
{
	if (!take_digits(text, 1, 2, &parts->tm_hour))
		return false;
	bool is_parted = take_one_of(text, ":");

	if (!take_digits(text, 2, 2, &parts->tm_min))
		return false;
	if (!(is_parted ? take_one_of(text, ":") : count_digits(*text)))
		return true;
	if (!take_digits(text, 2, 2, &parts->tm_sec))
		return false;
	if (!take_one_of(text, ".,"))
		return true;
	size_t count = count_digits(*text);

	for (size_t i = 0; i < 9; i++)
		*fraction = *fraction * 10 + (i < count ? text->bytes[i] - '0' : 0);
	*text = pd_text_after(*text, count);
	return count;
}

/* Z, UTC, +01, +0100 or +01:00, as seconds east. */
static bool parse_offset(struct pd_text text, int *offset)
{
	int sign = pd_text_starts(text, PD_TEXT("-")) ? -1 : 1, hours, minutes = 0;

	*offset = 0;
	if (pd_text_is_among(text, PD_TEXT("Z,z,UTC,utc,GMT")))
		return true;
	if (!take_one_of(&text, "+-") || !take_digits(&text, 2, 2, &hours) ||
	    ((take_one_of(&text, ":") || text.length) && !take_digits(&text, 2, 2, &minutes)))
		return false;
	*offset = sign * (hours * 60 + minutes) * 60;
	return !text.length && hours < 24 && minutes < 60;
}

static struct tm parts_at(time_t seconds, bool is_local)
{
	struct tm parts = { 0 };

	(is_local ? localtime_r : gmtime_r)(&seconds, &parts);
	return parts;
}

/* `seconds` is what the clock on the wall showed. Each offset in use near then is tried. */
static const char *from_local(time_t *seconds)
{
	long before = parts_at(*seconds - DAY, true).tm_gmtoff;
	long after = parts_at(*seconds + DAY, true).tm_gmtoff;
	bool fits_before = parts_at(*seconds - before, true).tm_gmtoff == before;
	bool fits_after = parts_at(*seconds - after, true).tm_gmtoff == after;

	if (!fits_before && !fits_after)
		return "does not exist in this time zone, as the clocks went forward; add an "
		       "offset such as +01:00";
	if (fits_before && fits_after && before != after)
		return "is ambiguous, as the clocks went back; add an offset such as +01:00";
	*seconds -= fits_before ? before : after;
	return NULL;
}

static const char *settle(struct tm parts, struct pd_text zone, uint64_t *date)
{
	struct tm normal = parts;
	time_t seconds = timegm(&normal);
	int offset = 0;

	if (zone.length && !parse_offset(zone, &offset))
		return isalpha((uint8_t)zone.bytes[0])
			       ? "is ambiguous: give 24-hour time, and UTC or an offset such as +01:00"
			       : NO_DATE;
	if (normal.tm_mon != parts.tm_mon || normal.tm_mday != parts.tm_mday ||
	    normal.tm_hour != parts.tm_hour || normal.tm_min != parts.tm_min)
		return "is not a valid date or time";
	const char *fault = zone.length ? NULL : from_local(&seconds);

	if (seconds < offset || parts.tm_year + 1900 > LAST_YEAR)
		return "is not in the years 1970 to 2261";
	*date += (uint64_t)(seconds - offset) * PD_NANOSECONDS;
	return fault;
}

/* As date and date -R print it. */
static bool parse_with_month_name(const char *text, struct tm *parts, struct pd_text *zone)
{
	const char *end = strptime(text, "%a, %d %b %Y %H:%M:%S", parts);
	bool has_year = end;
	int year = 0;

	if (!end && !(end = strptime(text, "%a %b %d %H:%M:%S", parts)))
		return false;
	struct pd_text rest = pd_text_of(end);

	*zone = pd_take_word(&rest);
	rest = pd_without_blanks(rest);
	if (!has_year && !take_digits(&rest, 4, 4, &year))
		return false;
	parts->tm_year = has_year ? parts->tm_year : year - 1900;
	return !rest.length;
}

static const char *parse_calendar(struct pd_text text, uint64_t now, uint64_t *date)
{
	struct tm parts = { 0 };
	size_t digits = count_digits(text);
	bool is_yesterday = pd_take_prefix(&text, PD_TEXT("yesterday"));
	bool is_bare_time =
		digits && digits <= 2 && digits < text.length && text.bytes[digits] == ':';
	bool is_relative = is_yesterday || is_bare_time || pd_take_prefix(&text, PD_TEXT("today"));
	int offset = 0;

	if (!is_relative && digits && digits <= 2 && digits < text.length &&
	    strchr("/.-", text.bytes[digits]))
		return "is ambiguous: put the year first, as in 2026-12-25";
	if (!is_relative && !take_day(&text, &parts))
		return NO_DATE;
	bool is_parted = take_one_of(&text, "Tt_ ");

	*date = 0;
	text = pd_without_blanks(text);
	if (count_digits(text) && !((is_parted || is_bare_time) && take_time(&text, &parts, date)))
		return NO_DATE;
	text = pd_without_blanks(text);
	if (is_relative) {
		bool is_local = !parse_offset(text, &offset);
		struct tm day = parts_at((time_t)(now / PD_NANOSECONDS) + offset, is_local);

		day = parts_at(timegm(&day) - (is_yesterday ? DAY : 0), false);
		parts.tm_year = day.tm_year;
		parts.tm_mon = day.tm_mon;
		parts.tm_mday = day.tm_mday;
	}
	return settle(parts, text, date);
}

const char *pd_parse_date(struct pd_text text, uint64_t now, uint64_t *date)
{
	PD_AUTO_FREE char *whole = pd_format("%.*s", PD_TEXT_ARGS(text));
	struct tm parts = { 0 };
	struct pd_text zone;
	uint64_t ago = 0;

	if (parse_with_month_name(whole, &parts, &zone)) {
		*date = 0;
		return settle(parts, zone, date);
	}
	text = pd_without_blanks(text);
	if (pd_take_prefix(&text, PD_TEXT("@")))
		return pd_parse_scaled(text, 9, date) ? NULL : NO_DATE;
	if (pd_text_ends(text, PD_TEXT(" ago")))
		text.length -= strlen(" ago");
	else if (!pd_take_prefix(&text, PD_TEXT("-")) && !pd_text_is(text, "now"))
		return parse_calendar(text, now, date);
	if (!pd_text_is(text, "now") && !pd_parse_duration(text, &ago))
		return NO_DATE;
	if (!isalpha((uint8_t)text.bytes[text.length - 1]))
		return "is ambiguous: add a unit, as in -10m";
	*date = now - PD_MIN(ago, now);
	return NULL;
}
