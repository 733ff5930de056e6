#include "view/flame/captions.h"

#include "base/escape.h"
#include "base/utf8.h"

#include <math.h>
#include <stdio.h>

enum {
	FIRST_WIDE_CHARACTER = 0x2e80, /* from the East Asian scripts on, allow two columns */
	LEAST_COLUMNS = 3,
	MOST_DECIMALS = 12,
};

static void put_as_markup(struct pd_buf *out, struct pd_text readable)
{
	for (size_t i = 0; i < readable.length; i++) {
		char byte = readable.bytes[i];

		if (byte == '<' || byte == '>')
			pd_put_string(out, byte == '<' ? "&lt;" : "&gt;");
		else if (byte == '&' || byte == '"')
			pd_put_string(out, byte == '&' ? "&amp;" : "&quot;");
		else
			pd_put_char(out, byte);
	}
}

void pd_put_xml(struct pd_buf *out, struct pd_text text)
{
	PD_LOCAL(pd_buf) readable = { 0 };

	pd_put_readable(&readable, text);
	put_as_markup(out, pd_buf_text(&readable));
}

static struct pd_text start_that_fits(struct pd_text text, size_t columns)
{
	struct pd_text rest = text;

	for (size_t used = 0; rest.length;) {
		struct pd_character next = pd_take_character(&rest);

		used += next.code < FIRST_WIDE_CHARACTER ? 1 : 2;
		if (used > columns)
			return (struct pd_text){ text.bytes, next.text.bytes - text.bytes };
	}
	return text;
}

void pd_put_flame_label(struct pd_buf *out, struct pd_text name, size_t columns)
{
	PD_LOCAL(pd_buf) readable = { 0 };

	if (columns < LEAST_COLUMNS)
		return;
	pd_put_readable(&readable, name);
	bool fits = start_that_fits(pd_buf_text(&readable), columns).length == readable.length;

	put_as_markup(out, start_that_fits(pd_buf_text(&readable), columns - !fits));
	pd_put_string(out, fits ? "" : "…");
}

/* printf alone would round a tie to even, and the script would not. */
static double to_hundredths(double value)
{
	return value < 1e15 ? round(value * 100) / 100 : value;
}

static void put_number(struct pd_buf *out, double value, bool with_decimals)
{
	char digits[400]; /* enough for any double */
	int length = snprintf(digits, sizeof(digits), "%.2f", to_hundredths(value)) - 3;

	for (int i = 0; i < length; i++) {
		pd_put_repeated(out, ',', i && (length - i) % 3 == 0);
		pd_put_char(out, digits[i]);
	}
	if (length > 0 && (with_decimals || strcmp(digits + length, ".00") != 0))
		pd_put_string(out, digits + length);
}

/* Under 0.1, as when other tools fold seconds, two decimals would show little or nothing. */
static void put_fraction(struct pd_buf *out, double value)
{
	int decimals = 2;
	double scale = 100;

	for (; value * scale < 10 && decimals < MOST_DECIMALS; scale *= 10)
		decimals++;
	pd_putf(out, "%.*f", decimals, round(value * scale) / scale);
}

static void put_amount(struct pd_buf *out, double value, struct pd_text unit)
{
	bool is_scaled = pd_text_is(unit, "ns") && value >= 1e3;

	if (is_scaled) {
		unit = value >= 1e9 ? PD_TEXT("s") : value >= 1e6 ? PD_TEXT("ms") : PD_TEXT("µs");
		value /= value >= 1e9 ? 1e9 : value >= 1e6 ? 1e6 : 1e3;
	}
	if (value > 0 && value < 0.1)
		put_fraction(out, value);
	else
		put_number(out, value, is_scaled);
	pd_put_repeated(out, ' ', unit.length > 0);
	pd_put_text(out, unit);
}

void pd_put_flame_share(struct pd_buf *out, double part, double whole)
{
	put_number(out, whole > 0 ? 100 * part / whole : 0, true);
	pd_put_char(out, '%');
}

void pd_put_flame_weight(struct pd_buf *out, const struct pd_flame_scale *scale,
			 struct pd_flame_weight weight)
{
	if (scale->source == PD_FLAME_OF_STREAM) {
		put_amount(out, weight.other, pd_text_of(weight.other == 1 ? "sample" : "samples"));
		pd_put_string(out, ", ");
	} else if (scale->source == PD_FLAME_OF_DIFF) {
		put_amount(out, weight.other, scale->unit);
		pd_put_string(out, " → ");
	}
	put_amount(out, weight.value, scale->unit);
	if (scale->source != PD_FLAME_OF_DIFF)
		return;
	if (weight.other > 0) {
		pd_put_string(out, weight.value < weight.other ? ", -" : ", +");
		pd_put_flame_share(out, fabs(weight.value - weight.other), weight.other);
	} else {
		pd_put_string(out, ", new");
	}
}

static void put_wait(struct pd_buf *out, double value, struct pd_text unit, const char *state)
{
	if (value > 0) {
		pd_put_string(out, ", ");
		put_amount(out, value, unit);
		pd_putf(out, " %s", state);
	}
}

void pd_put_flame_caption(struct pd_buf *out, const struct pd_flame_scale *scale,
			  struct pd_text name, struct pd_flame_weight weight)
{
	pd_put_text(out, name);
	pd_put_string(out, " (");
	pd_put_flame_weight(out, scale, weight);
	pd_put_string(out, ", ");
	if (scale->source == PD_FLAME_OF_DIFF) {
		pd_put_string(out, "share ");
		pd_put_flame_share(out, weight.other, scale->total.other);
		pd_put_string(out, " → ");
	}
	pd_put_flame_share(out, weight.value, scale->total.value);
	put_wait(out, weight.blocked, scale->unit, "blocked");
	put_wait(out, weight.preempted, scale->unit, "preempted");
	pd_put_char(out, ')');
}

static uint32_t blend(uint32_t from, uint32_t to, unsigned part, unsigned whole)
{
	uint32_t colour = 0;

	for (unsigned shift = 0; shift < 24; shift += 8)
		colour |= ((from >> shift & 0xff) * (whole - part) + (to >> shift & 0xff) * part) /
				  whole
			  << shift;
	return colour;
}

uint32_t pd_flame_colour(enum pd_flame_kind kind, struct pd_text name)
{
	static const uint32_t ranges[PD_FLAME_KINDS][2] = {
		[PD_FLAME_NATIVE] = { 0xfbd46d, 0xf08a5d },
		[PD_FLAME_INLINED] = { 0xe3d0f2, 0xc5a9e6 },
		[PD_FLAME_JIT] = { 0xbfe39a, 0x7cc68d },
		[PD_FLAME_KERNEL] = { 0xaed6f1, 0x76a9e0 },
		[PD_FLAME_UNKNOWN] = { 0xc4c4c4, 0xc4c4c4 },
		[PD_FLAME_COMMAND] = { 0xe4ded2, 0xe4ded2 },
	};
	uint32_t hash = 0;

	for (size_t i = 0; i < name.length; i++)
		hash = (hash + (uint8_t)name.bytes[i]) * 0x9e3779b1;
	return blend(ranges[kind][0], ranges[kind][1], (hash >> 24) ^ 0x80, 0xff);
}

int pd_flame_change_step(double change, double greatest)
{
	/* The root spreads out small changes: 1% of the greatest is the first step. */
	double steps =
		greatest > 0 ? round(PD_FLAME_CHANGE_STEPS * sqrt(fabs(change) / greatest)) : 0;

	return (int)copysign(steps, change);
}

uint32_t pd_flame_change_colour(int step)
{
	return blend(0xe9e7e4, step < 0 ? 0x5b9bdc : 0xee6a58, abs(step), PD_FLAME_CHANGE_STEPS);
}
