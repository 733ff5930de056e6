/*
 * labeller: gives an input's samples their labels, and tells of those and of the input's name.
 *
 * It is part of the first stage. All zeros, with `given` set, is ready.
 */
#pragma once

#include "model/labels.h"
#include "model/record.h"

struct pd_labeller {
	pd_label_list given;  /* borrowed; they replace a sample's fields of their names */
	struct pd_buf stored; /* by the recorder, each with a tab before it */
	bool has_any;
	const char *untold_path;
	size_t told;
	struct pd_record info;
	struct pd_buf scratch;
};

/* At each PD_START. `path` is to be told of too, unless it is NULL or the input has its own. */
void pd_labeller_start(struct pd_labeller *labeller, const char *path);
/* Of a PD_INFO. False if it no longer holds. */
bool pd_labeller_take_info(struct pd_labeller *labeller, const struct pd_record *record,
			   bool is_from_recorder);
/* The next PD_INFO to add to the stream, or NULL. */
struct pd_record *pd_labeller_next_info(struct pd_labeller *labeller);
/* The sample borrows its fields until the next call. */
void pd_labeller_apply(struct pd_labeller *labeller, struct pd_record *record);
void pd_labeller_release(struct pd_labeller *labeller);
