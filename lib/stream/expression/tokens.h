/*
 * tokens: the words of an expression.
 */
#pragma once

#include "base/diag.h"
#include "base/text.h"

enum pd_token_kind {
	PD_TOKEN_END,
	PD_TOKEN_NUMBER,
	PD_TOKEN_STRING,
	PD_TOKEN_REGEX,
	PD_TOKEN_NAME,
	PD_TOKEN_HAS,
	PD_TOKEN_OPEN,
	PD_TOKEN_CLOSE,
	PD_TOKEN_NOT,
	PD_TOKEN_OR,
	PD_TOKEN_AND,
	PD_TOKEN_MATCHES, /* the first of the comparisons */
	PD_TOKEN_DOES_NOT_MATCH,
	PD_TOKEN_EQUAL,
	PD_TOKEN_UNEQUAL,
	PD_TOKEN_AT_MOST,
	PD_TOKEN_AT_LEAST,
	PD_TOKEN_LESS,
	PD_TOKEN_MORE,
	PD_TOKEN_PLUS, /* the first of arithmetic */
	PD_TOKEN_MINUS,
	PD_TOKEN_TIMES,
	PD_TOKEN_OVER,
	PD_TOKEN_MODULO,
	PD_TOKEN_SECONDS, /* internal: converts seconds to nanoseconds */
};

/* Set `rest` and `diag` and zero the rest. A NUL must follow the text. */
struct pd_tokens {
	struct pd_text rest;
	size_t characters_taken;
	struct pd_diag *diag;
	/* The current token. Its text has no quotes or slashes around it. */
	enum pd_token_kind kind;
	struct pd_text text;
	size_t column; /* in characters, from 1 */
};

/* Advances to the next token. After a syntax error, that is PD_TOKEN_END. */
void pd_next_token(struct pd_tokens *tokens);
/* Fails the diag, and returns NULL. */
void *pd_mistake_at(struct pd_diag *diag, size_t column, const char *format, ...) PD_PRINTF(3);
