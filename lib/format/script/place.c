#include "format/script/place.h"

#include "base/escape.h"
#include "format/script/words.h"

#include <ctype.h>

static struct pd_text between(const char *start, const char *end)
{
	return (struct pd_text){ start, end - start };
}

static bool cut_offset(struct pd_text *name)
{
	struct pd_text stem = *name;

	while (stem.length && pd_hex_digit(stem.bytes[stem.length - 1]) < 16)
		stem.length--;
	if (stem.length == name->length || !pd_text_ends(stem, PD_TEXT("+0x")))
		return false;
	name->length = stem.length - strlen("+0x");
	return true;
}

/* Where a last "(PATH)" opens, or NULL. Symbols and paths may have parentheses, even odd ones. */
static const char *find_path(struct pd_text text, bool expects_path)
{
	const char *found = NULL;
	bool is_matched = false;
	ptrdiff_t depth = 0;

	if (!pd_text_ends(text, PD_TEXT(")")))
		return NULL;
	for (size_t i = text.length; i--;) {
		const char *at = text.bytes + i;

		depth += *at == ')';
		if (PD_LIKELY(*at != '('))
			continue;
		bool starts_word = !i || at[-1] == ' ', is_match = !--depth && !is_matched;
		bool starts_path = starts_word && (at[1] == '/' || at[1] == '[');
		struct pd_text symbol = { text.bytes, i - !!i };

		if (starts_path && (is_match || depth < 0))
			return at;
		if (is_match)
			found = starts_word && (expects_path || cut_offset(&symbol)) ? at : NULL;
		else if (starts_path && !is_matched && !found)
			found = at;
		is_matched |= is_match;
	}
	return found;
}

bool pd_parse_script_place(struct pd_text text, bool expects_path, struct pd_script_place *place)
{
	struct pd_word address = pd_first_word(text);

	*place = (struct pd_script_place){ 0 };
	if (!pd_word_is_address(address, &place->ip))
		return false;
	text = pd_without_spaces(pd_after_word(text, address));
	if ((place->is_inlined = pd_text_ends(text, PD_TEXT("(inlined)"))))
		text = pd_without_spaces(
			between(text.bytes, memrchr(text.bytes, '(', text.length)));
	const char *path = find_path(text, expects_path && !place->is_inlined);

	if (path) {
		place->path = between(path + 1, text.bytes + text.length - 1);
		cut_offset(&place->path);
		text = pd_without_spaces(between(text.bytes, path));
	}
	place->has_offset = cut_offset(&text);
	place->symbol = text;
	return true;
}

/* Cuts off what perf may put after the path: a branch's target, registers, instructions. */
static struct pd_text without_trailer(struct pd_text text)
{
	static const char trailers[][8] = { ") =>  ", ") => f",  ")  ",    ") ABI:",
					    ") 0x",   ") ilen:", ") insn:" };
	const char *end = text.bytes + text.length;

	for (const char *at = text.bytes; (at = memchr(at, ')', end - at)) && at + 1 < end; at++)
		for (size_t i = 0; at[1] == ' ' && i < PD_COUNT(trailers); i++)
			if (pd_text_starts(between(at, end), pd_text_of(trailers[i])))
				return between(text.bytes, at + 1);
	return text;
}

/* The last address that fills the ip's column, or NULL. A payload may have a kernel pointer too. */
static const char *find_ip(struct pd_text rest, bool is_payload)
{
	const char *found = NULL;
	bool is_padded = false;
	uint64_t address;

	for (struct pd_word word; (word = pd_first_word(rest)).text.length;) {
		if (word.width >= PD_IP_WIDTH && pd_word_is_address(word, &address) &&
		    (word.text.bytes[0] != '0' || word.text.length == 1)) {
			found = word.text.bytes;
			is_padded = word.text.length < PD_ADDRESS_WIDTH;
		}
		rest = pd_text_after(rest, word.width);
	}
	if (!found || is_padded || !is_payload)
		return found;
	struct pd_text symbol = pd_without_spaces(between(found + PD_ADDRESS_WIDTH, rest.bytes));
	bool is_one_word = symbol.length && !memchr(symbol.bytes, ' ', symbol.length);

	return is_one_word || find_path(without_trailer(symbol), false) ? found : NULL;
}

struct pd_script_tail pd_split_script_tail(struct pd_text rest)
{
	struct pd_script_tail tail = { 0 };
	struct pd_word first = pd_first_word(rest);
	bool starts_with_address = pd_word_is_address(first, &tail.addr);

	const char *end = rest.bytes + rest.length;
	const char *ip = starts_with_address && first.width == PD_IP_WIDTH
				 ? rest.bytes
				 : find_ip(rest, !starts_with_address);

	/* Text that has lost its padding. */
	if (!ip && starts_with_address && find_path(pd_without_spaces(rest), false))
		ip = rest.bytes;
	if (ip)
		tail.place = without_trailer(between(ip, end));
	tail.has_addr = starts_with_address && first.width == PD_ADDRESS_WIDTH && ip != rest.bytes;
	if (!tail.has_addr)
		tail.payload = pd_without_spaces(between(rest.bytes, ip ? ip : end));
	return tail;
}

/* Of the name, if the word starts with one and then `mark`. */
static size_t name_length(struct pd_text word, char mark)
{
	size_t length = 0;

	while (length < word.length &&
	       (isalnum((uint8_t)word.bytes[length]) || word.bytes[length] == '_'))
		length++;
	if (length == word.length || word.bytes[length] != mark || isdigit((uint8_t)word.bytes[0]))
		return 0;
	return mark == '=' || length + 1 == word.length ? length : 0;
}

static void put_pair(struct pd_buf *extras, struct pd_text name, struct pd_text value)
{
	if (!name.length)
		return;
	value = pd_without_spaces(value);
	value.length -= pd_text_ends(value, PD_TEXT(","));
	pd_put_text(extras, PD_TEXT("\tf."));
	pd_put_text(extras, name);
	pd_put_char(extras, '=');
	pd_put_escaped(extras, value, PD_ESCAPE_FIELD);
}

/* A system call's result has no name in the text: "0xfffffffffffffffe", or "NR 2 = -2". */
static bool put_result(struct pd_buf *extras, struct pd_text event, struct pd_text payload)
{
	struct pd_text id;
	uint64_t number;

	payload = pd_without_spaces(payload);
	if (pd_text_starts(event, PD_TEXT("syscalls:sys_exit_")) &&
	    pd_text_starts(payload, PD_TEXT("0x")) && pd_parse_hex(payload, &number)) {
		pd_put_text(extras, PD_TEXT("\tf.ret="));
		pd_put_signed(extras, (int64_t)number);
		return true;
	}
	if (!pd_text_is(event, "raw_syscalls:sys_exit") || !pd_text_starts(payload, PD_TEXT("NR ")))
		return false;
	payload = pd_text_after(payload, strlen("NR "));
	if (!pd_text_split(&payload, '=', &id) || !payload.length)
		return false;
	put_pair(extras, PD_TEXT("id"), id);
	put_pair(extras, PD_TEXT("ret"), payload);
	return true;
}

/* A value runs up to the next name, or to an aside: "==>", or a number's "[ns]". */
void pd_put_script_payload(struct pd_buf *extras, struct pd_text event, struct pd_text payload)
{
	char mark = name_length(pd_first_word(payload).text, '=') ? '=' : ':';
	const char *start = payload.bytes, *value = start;
	struct pd_text name = { 0 };
	uint64_t number;

	pd_put_text(extras, PD_TEXT("\ttrace="));
	pd_put_escaped(extras, payload, PD_ESCAPE_FIELD);
	if (put_result(extras, event, payload) || !name_length(pd_first_word(payload).text, mark))
		return;
	for (struct pd_word word; (word = pd_first_word(payload)).text.length;) {
		const char *at = payload.bytes;
		size_t length = mark == '=' || at == start || at[-1] == ','
					? name_length(word.text, mark)
					: 0;

		if (length || pd_text_is(word.text, "==>") ||
		    (word.text.bytes[0] == '[' && at - value <= 20 &&
		     pd_parse_decimal(between(value, at), &number))) {
			put_pair(extras, name, between(value, at));
			name = (struct pd_text){ word.text.bytes, length };
			value = word.text.bytes + length + 1;
		}
		payload = pd_text_after(payload, word.width);
	}
	put_pair(extras, name, between(value, payload.bytes));
}
