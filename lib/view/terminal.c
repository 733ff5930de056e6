#include "view/terminal.h"

#include "base/list.h"
#include "base/utf8.h"

#include <sys/ioctl.h>

#define GAP "..."

enum {
	USUAL_WIDTH = 80,
	GAP_WIDTH = sizeof(GAP) - 1,
	MOST_LEVELS_KEPT = 4,
};

struct pd_terminal pd_terminal_of(const struct pd_output *output)
{
	const char *columns = getenv("COLUMNS"), *no_color = getenv("NO_COLOR");
	const char *kind = getenv("TERM");
	struct winsize size = { 0 };
	uint64_t width = 0;

	if (!output->is_terminal)
		return (struct pd_terminal){ 0 };
	if (!columns || !pd_parse_decimal(pd_text_of(columns), &width) || !width)
		width = !ioctl(output->fd, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col
									     : USUAL_WIDTH;
	return (struct pd_terminal){
		.width = PD_MIN(width, UINT16_MAX),
		.has_colour = !(no_color && *no_color) && !(kind && !strcmp(kind, "dumb")),
	};
}

void pd_start_colour(struct pd_buf *out, struct pd_terminal terminal, enum pd_colour colour)
{
	if (terminal.has_colour && colour)
		pd_put_string(out, colour == PD_RED ? "\033[31m" : "\033[32m");
}

void pd_end_colour(struct pd_buf *out, struct pd_terminal terminal, enum pd_colour colour)
{
	if (terminal.has_colour && colour)
		pd_put_string(out, "\033[m");
}

/* wcwidth would depend on the locale. These are the main blocks of wide characters. */
static size_t width_of(struct pd_character character)
{
	static const struct {
		uint32_t first, last;
	} wide[] = { { 0x1100, 0x115f },  { 0x2e80, 0xa4cf }, { 0xac00, 0xd7a3 },
		     { 0xf900, 0xfaff },  { 0xff01, 0xff60 }, { 0x1f300, 0x1f9ff },
		     { 0x20000, 0x3fffd } };

	for (size_t i = 0; i < PD_COUNT(wide) && character.code >= wide[i].first; i++)
		if (character.code <= wide[i].last)
			return 2;
	return 1;
}

size_t pd_text_width(struct pd_text text)
{
	size_t width = 0;

	while (width < text.length && text.bytes[width] >= ' ' && text.bytes[width] <= '~')
		width++;
	for (text = pd_text_after(text, width); text.length;)
		width += width_of(pd_take_character(&text));
	return width;
}

/* False if the brackets do not pair up, as in a name that is not C++. */
static bool put_outer_levels(struct pd_buf *out, struct pd_text text, size_t levels)
{
	size_t depth = 0;

	out->length = 0;
	for (size_t at = 0; at < text.length; at++) {
		char byte = text.bytes[at];
		bool is_bracket = (byte == '<' || byte == '>') && !pd_is_operator_sign(text, at);

		if (is_bracket && byte == '>' && !depth--)
			return false;
		if (depth <= levels)
			pd_put_char(out, byte);
		/* Rust's <T as Trait>::method has its subject in brackets. */
		if (is_bracket && byte == '<' && !at)
			levels = PD_MAX(levels, 1);
		if (is_bracket && byte == '<' && depth++ == levels)
			pd_put_string(out, GAP);
	}
	return !depth;
}

static size_t put_ends(struct pd_buf *out, struct pd_text text, size_t width)
{
	size_t left = pd_text_width(text), used = GAP_WIDTH;

	for (struct pd_text rest = text; rest.length; text = rest) {
		struct pd_character next = pd_take_character(&rest);

		if (used + width_of(next) > GAP_WIDTH + (width - GAP_WIDTH) / 3)
			break;
		pd_put_text(out, next.text);
		used += width_of(next);
		left -= width_of(next);
	}
	pd_put_string(out, GAP);
	while (used + left > width)
		left -= width_of(pd_take_character(&text));
	pd_put_text(out, text);
	return used + left;
}

size_t pd_put_fitted(struct pd_buf *out, struct pd_text text, size_t width)
{
	PD_LOCAL(pd_buf) shorter = { 0 };
	struct pd_text best = text;

	width = PD_MAX(width, GAP_WIDTH);
	for (size_t levels = MOST_LEVELS_KEPT + 1; levels-- && pd_text_width(best) > width;)
		best = put_outer_levels(&shorter, text, levels) ? pd_buf_text(&shorter) : text;
	if (pd_text_width(best) > width)
		return put_ends(out, best, width);
	pd_put_text(out, best);
	return pd_text_width(best);
}
