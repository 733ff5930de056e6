#include "stream/expression/tokens.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

/* A longer one comes before any that it starts with. */
static const struct {
	char text[3];
	enum pd_token_kind kind;
} signs[] = {
	{ "||", PD_TOKEN_OR },       { "&&", PD_TOKEN_AND },     { "!~", PD_TOKEN_DOES_NOT_MATCH },
	{ "==", PD_TOKEN_EQUAL },    { "!=", PD_TOKEN_UNEQUAL }, { "<=", PD_TOKEN_AT_MOST },
	{ ">=", PD_TOKEN_AT_LEAST }, { "<", PD_TOKEN_LESS },     { ">", PD_TOKEN_MORE },
	{ "~", PD_TOKEN_MATCHES },   { "!", PD_TOKEN_NOT },      { "(", PD_TOKEN_OPEN },
	{ ")", PD_TOKEN_CLOSE },     { "+", PD_TOKEN_PLUS },     { "-", PD_TOKEN_MINUS },
	{ "*", PD_TOKEN_TIMES },     { "/", PD_TOKEN_OVER },     { "%", PD_TOKEN_MODULO },
};

void *pd_mistake_at(struct pd_diag *diag, size_t column, const char *format, ...)
{
	char why[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(why, sizeof(why), format, arguments);
	va_end(arguments);
	pd_fail_usage(diag, "--where: column %zu: %s", column, why);
	return NULL;
}

static struct pd_text take(struct pd_tokens *tokens, size_t length)
{
	struct pd_text taken = { tokens->rest.bytes, length };

	for (size_t i = 0; i < length; i++)
		tokens->characters_taken += ((uint8_t)taken.bytes[i] & 0xc0) != 0x80;
	tokens->rest = pd_text_after(tokens->rest, length);
	return taken;
}

static bool is_in_word(char byte)
{
	return isalnum((uint8_t)byte) || byte == '_' || byte == '.' || (uint8_t)byte >= 0x80;
}

/* A number's unit, and the sign of its exponent, are part of it. */
static enum pd_token_kind take_word(struct pd_tokens *tokens)
{
	struct pd_text rest = tokens->rest;
	bool is_number = isdigit((uint8_t)rest.bytes[0]) || rest.bytes[0] == '.';
	bool has_exponent = is_number && !pd_text_starts(rest, PD_TEXT("0x")) &&
			    !pd_text_starts(rest, PD_TEXT("0X"));
	size_t length = 1;

	while (length < rest.length && (is_in_word(rest.bytes[length]) ||
					(has_exponent && (rest.bytes[length - 1] | 0x20) == 'e' &&
					 strchr("+-", rest.bytes[length]))))
		length++;
	tokens->text = take(tokens, length);
	if (pd_text_is(tokens->text, "has") &&
	    tokens->rest.bytes[strspn(tokens->rest.bytes, " ")] == '(')
		return PD_TOKEN_HAS;
	return is_number ? PD_TOKEN_NUMBER : PD_TOKEN_NAME;
}

/* Where a bracket expression ends. As in awk, a '/' inside one does not end the whole. */
static size_t end_of_brackets(struct pd_text text, size_t at)
{
	at += 1 + (text.bytes[at + 1] == '^');
	for (at += text.bytes[at] == ']'; at < text.length && text.bytes[at] != ']'; at++) {
		const char *end = text.bytes[at] == '[' && text.bytes[at + 1] == ':'
					  ? strchr(text.bytes + at, ']')
					  : NULL;

		at = end ? (size_t)(end - text.bytes) : at;
	}
	return at;
}

static enum pd_token_kind take_quoted(struct pd_tokens *tokens, enum pd_token_kind kind)
{
	struct pd_text rest = tokens->rest;
	size_t at = 1;

	for (; at < rest.length && rest.bytes[at] != rest.bytes[0]; at++) {
		if (rest.bytes[at] == '\\')
			at++;
		else if (rest.bytes[at] == '[' && kind == PD_TOKEN_REGEX)
			at = end_of_brackets(rest, at);
	}
	if (at >= rest.length) {
		pd_mistake_at(
			tokens->diag, tokens->column,
			kind == PD_TOKEN_REGEX
				? "this regular expression has no closing /, or a [ in it has no ]"
				: "this string has no closing \"");
		return PD_TOKEN_END;
	}
	tokens->text = (struct pd_text){ take(tokens, at + 1).bytes + 1, at - 1 };
	return kind;
}

static const char *advice_for(char byte)
{
	switch (byte) {
	case '=':
		return "; write == to compare, or ~ to match";
	case '&':
	case '|':
		return "; write && for and, and || for or";
	case '\'':
		return "; put text in double quotes";
	case '$':
		return "; write a field's name, or $\"NAME\" if it has special characters";
	default:
		return "";
	}
}

static enum pd_token_kind take_token(struct pd_tokens *tokens)
{
	/* A '/' is a division only after a value. */
	bool follows_value = tokens->kind >= PD_TOKEN_NUMBER && tokens->kind <= PD_TOKEN_CLOSE &&
			     tokens->kind != PD_TOKEN_OPEN;
	char first = tokens->rest.bytes[0];

	if (!first || tokens->diag->failed)
		return PD_TOKEN_END;
	if (is_in_word(first))
		return take_word(tokens);
	if (first == '"' || (first == '/' && !follows_value))
		return take_quoted(tokens, first == '"' ? PD_TOKEN_STRING : PD_TOKEN_REGEX);
	if (pd_text_starts(tokens->rest, PD_TEXT("$\""))) {
		take(tokens, 1);
		return take_quoted(tokens, PD_TOKEN_NAME);
	}
	for (size_t i = 0; i < PD_COUNT(signs); i++) {
		if (pd_text_starts(tokens->rest, pd_text_of(signs[i].text))) {
			tokens->text = take(tokens, strlen(signs[i].text));
			return signs[i].kind;
		}
	}
	pd_mistake_at(tokens->diag, tokens->column, "%c is not expected%s", first,
		      advice_for(first));
	return PD_TOKEN_END;
}

void pd_next_token(struct pd_tokens *tokens)
{
	take(tokens, strspn(tokens->rest.bytes, " \t\r\n"));
	tokens->column = tokens->characters_taken + 1;
	tokens->kind = take_token(tokens);
}
