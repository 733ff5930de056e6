/*
 * wire: iterates over the fields of one profile.proto message, and recognises a profile by them.
 */
#pragma once

#include "base/cursor.h"

/* A message's shape has a letter for each field from 1 up: a Number, Bytes or Repeated numbers. */
#define PD_PPROF_PROFILE "BBBBBBNNNNBNRN"
#define PD_PPROF_TYPE "NN"
#define PD_PPROF_SAMPLE "RRB"
#define PD_PPROF_LABEL "NNNN"
#define PD_PPROF_MAPPING "NNNNNNNNNN"
#define PD_PPROF_LOCATION "NNNBN"
#define PD_PPROF_LINE "NNN"
#define PD_PPROF_FUNCTION "NNNNN"

struct pd_pprof_walk {
	/* The field last taken. */
	const char *at;
	uint64_t field, number;
	struct pd_text bytes;

	const char *fault; /* why the walk ended early, at `at` */
	bool met_unknown_field;
	struct pd_text shape;
	struct pd_cursor rest, packed;
};

static inline struct pd_pprof_walk pd_pprof_walk_over(struct pd_text message, const char *shape)
{
	return (struct pd_pprof_walk){ .shape = pd_text_of(shape),
				       .rest = pd_cursor_over(message, false) };
}

/* Skips unknown fields, and gives packed numbers one at a time. False at the end or a fault. */
bool pd_pprof_next_field(struct pd_pprof_walk *walk);

bool pd_starts_as_pprof(struct pd_text start, bool is_last);
