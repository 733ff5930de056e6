/*
 * captions: the words and colours of a flame graph. share/flame/words.js repeats the rules for
 * amounts, captions, labels and steps of change, and `make test-browser` checks that the two agree.
 */
#pragma once

#include "base/buf.h"
#include "view/flame/stacks.h"

enum {
	PD_FLAME_CHANGE_STEPS = 5 /* on either side of no change */
};

#define PD_FLAME_BLOCKED_COLOUR 0x4fbdb6
#define PD_FLAME_PREEMPTED_COLOUR 0xb5e8e0

/* What a graph's numbers mean. */
struct pd_flame_scale {
	enum pd_flame_source source;
	struct pd_text unit; /* may be empty; "ns" is shown as time */
	struct pd_flame_weight total;
};

/* The text is UTF-8 and safe in an element or in double quotes, whatever was recorded. */
void pd_put_xml(struct pd_buf *out, struct pd_text text);
/* As much of the name as fits in `columns` characters; nothing if that is too little. */
void pd_put_flame_label(struct pd_buf *out, struct pd_text name, size_t columns);

/* These write plain text, which holds the unit as it was given. */
void pd_put_flame_share(struct pd_buf *out, double part, double whole);
/* "12 samples, 3.00 ms", or "1,200 → 2,400, +100.00%". */
void pd_put_flame_weight(struct pd_buf *out, const struct pd_flame_scale *scale,
			 struct pd_flame_weight weight);
/* The tooltip of a box. */
void pd_put_flame_caption(struct pd_buf *out, const struct pd_flame_scale *scale,
			  struct pd_text name, struct pd_flame_weight weight);

/* Colours are 0xRRGGBB. A name has the same one in every graph. */
uint32_t pd_flame_colour(enum pd_flame_kind kind, struct pd_text name);
/* From -PD_FLAME_CHANGE_STEPS to PD_FLAME_CHANGE_STEPS, for a change of `greatest` either way. */
int pd_flame_change_step(double change, double greatest);
uint32_t pd_flame_change_colour(int step);
