/*
 * labeller: adds labels to an input's samples, and adds #info records for the labels and for the
 * input's name.
 *
 * It is part of the first stage. Set `given` and zero the rest.
 */
#pragma once

#include "model/labels.h"
#include "model/record.h"

struct pd_labeller {
	pd_label_list given;  /* borrowed; they replace fields of the same name */
	struct pd_buf stored; /* by the recorder, each with a tab before it */
	bool has_any;
	const char *untold_path;
	size_t told;
	struct pd_record info;
	struct pd_buf scratch;
};

/*
 * Call it at each PD_START. `path` gets an #info record too, unless it is NULL or the input has
 * one.
 */
void pd_labeller_start(struct pd_labeller *labeller, const char *path);
/* Call it for each PD_INFO. False if it is a label that a given one replaces. */
bool pd_labeller_take_info(struct pd_labeller *labeller, const struct pd_record *record,
			   bool is_from_recorder);
/* The next PD_INFO to add to the stream, or NULL. */
struct pd_record *pd_labeller_next_info(struct pd_labeller *labeller);
/* The sample borrows its fields until the next call. */
void pd_labeller_apply(struct pd_labeller *labeller, struct pd_record *record);
void pd_labeller_release(struct pd_labeller *labeller);
