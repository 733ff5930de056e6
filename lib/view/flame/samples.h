/*
 * samples: folds the samples of one event into stacks, each under its command's name.
 *
 * The event is the first, in pd-hist's order, that has samples and is wanted. The caller owns the
 * struct, sets the first three members and zeroes the rest.
 */
#pragma once

#include "model/choice.h"
#include "model/stage.h"
#include "view/flame/stacks.h"

struct pd_flame_samples {
	struct pd_sink sink;
	struct pd_choice *wanted_events; /* NULL: any */
	const struct pd_names *names;
	struct pd_flame_stacks *stacks;

	PD_VEC(bool) events_met; /* by name */
	bool has_samples;        /* of any event */
	size_t event_count;
	PD_VEC(uint8_t) path_kinds; /* by name: an enum pd_flame_kind plus one */
	PD_VEC(pd_flame_frame) frames;
};

enum {
	PD_FLAME_NEEDS = PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES
};

/* Takes records of every kind. */
void pd_flame_samples_add(struct pd_flame_samples *samples, const struct pd_record *record);
/* Says if events were left out. */
void pd_flame_samples_finish(const struct pd_flame_samples *samples, struct pd_diag *diag);
void pd_flame_samples_release(struct pd_flame_samples *samples);
