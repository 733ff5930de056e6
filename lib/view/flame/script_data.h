/*
 * script_data: the stacks as the graph's script reads them, including those too narrow to draw
 * unzoomed.
 *
 * They are lines in <metadata> elements of two classes, which may be many, since XML parsers limit
 * a text's length. A line of "frames" is `COLOUR KIND NAME`. Frames are numbered from 1, and 0
 * stands for whatever was left out. A line of "stacks" is `VALUE OTHER BLOCKED PREEMPTED SHARED
 * FRAME...`: the first SHARED frames of the stack before, and more. The stacks of each event follow
 * an element of the class "event", which svg.c writes.
 */
#pragma once

#include "base/output.h"
#include "view/flame/layout.h"

/* Set the first two and zero the rest. All the events in a file share its frames. */
struct pd_flame_packer {
	const struct pd_names *names;
	struct pd_crew *crew;
	/* These two are by frame, and hold 0 for one that has not been used. */
	uint32_t *numbers;
	_Atomic uint64_t *earliness; /* greater the sooner it is used in its event */
	pd_flame_frame *used;        /* in no order; the first `frame_count` have been listed */
	_Atomic uint32_t used_count;
	uint32_t frame_count;
};

/* With `only_wide`, each stack ends at its last box that is wide enough. */
bool pd_write_flame_data(struct pd_flame_packer *packer, struct pd_output *output,
			 const struct pd_flame_layout *layout, bool only_wide);
void pd_flame_packer_release(struct pd_flame_packer *packer);
