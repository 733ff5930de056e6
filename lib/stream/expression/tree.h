/*
 * tree: an expression as the parser leaves it for the evaluator. Nothing outside this directory
 * uses it.
 */
#pragma once

#include "base/map.h"
#include "model/field.h"
#include "stream/expression/tokens.h"

#include <regex.h>

/* What is known of a node's type before any sample is seen. */
enum pd_sort {
	PD_SORT_ANY, /* a field of the input's */
	PD_SORT_TRUTH,
	PD_SORT_TEXT,
	PD_SORT_NUMBER,
	PD_SORT_DURATION, /* in nanoseconds, as is the next */
	PD_SORT_TIME,     /* a plain number used with it means seconds */
};

/* A field, however often it is named. */
struct pd_operand_field {
	struct pd_field field;
	size_t column;
	bool may_be_text;               /* compared with text, so perhaps a string without quotes */
	bool is_read;                   /* and not only asked about with has() */
	uint64_t lacking, last_lacking; /* samples, and the ordinal of the last of them */
};

struct pd_node {
	enum pd_token_kind kind;
	enum pd_sort sort;
	size_t column, height;
	struct pd_node *left, *right; /* an operator with one operand has no right one */
	struct pd_operand_field *field;
	pd_number number;
	bool is_hex;
	struct pd_buf text; /* of a string, or scratch for a field's */
	bool has_pattern;
	regex_t pattern;
	PD_VEC(uint8_t) matches; /* by name: 1 for no and 2 for yes */
};

struct pd_expression {
	struct pd_node *root;
	PD_VEC(struct pd_node *) nodes;
	PD_VEC(struct pd_operand_field *) fields;
	uint64_t records, samples;
	struct pd_names *names;
	uint32_t sweeps; /* of the names, as far as they have been heeded */
	struct pd_diag *diag;
};
