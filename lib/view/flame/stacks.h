/*
 * stacks: the distinct stacks of a flame graph, and what each weighs. All zeros is empty.
 */
#pragma once

#include "base/names.h"

enum pd_flame_kind {
	PD_FLAME_NATIVE, /* or not said */
	PD_FLAME_INLINED,
	PD_FLAME_JIT,
	PD_FLAME_KERNEL,
	PD_FLAME_UNKNOWN,
	PD_FLAME_COMMAND,
	PD_FLAME_KINDS,
};

/* A name and a kind in one number. */
typedef uint32_t pd_flame_frame;

static inline pd_flame_frame pd_flame_frame_of(pd_name name, enum pd_flame_kind kind)
{
	return name * PD_FLAME_KINDS + kind;
}

static inline pd_name pd_flame_name(pd_flame_frame frame)
{
	return frame / PD_FLAME_KINDS;
}

static inline enum pd_flame_kind pd_flame_kind(pd_flame_frame frame)
{
	return frame % PD_FLAME_KINDS;
}

/* Not integers, since other tools fold fractions. They are exact up to 2^53. */
struct pd_flame_weight {
	double value;
	double other; /* a stream's samples, or a differential graph's value before */
};

enum pd_flame_source {
	PD_FLAME_OF_FOLDED,
	PD_FLAME_OF_DIFF,
	PD_FLAME_OF_STREAM,
};

struct pd_flame_stacks {
	enum pd_flame_source source;
	pd_name event;                          /* of a stream */
	struct pd_keyset frames;                /* each key is a stack, root first */
	PD_VEC(struct pd_flame_weight) weights; /* of each key */
};

static inline void pd_flame_add(struct pd_flame_stacks *stacks, const pd_flame_frame *frames,
				size_t depth, struct pd_flame_weight weight)
{
	uint32_t stack = pd_keyset_add(&stacks->frames, frames, depth * sizeof(*frames));
	struct pd_flame_weight *sum = PD_SLOT(stacks->weights, stack);

	sum->value += weight.value;
	sum->other += weight.other;
}

/* Leaves it empty and usable. */
static inline void pd_flame_stacks_release(struct pd_flame_stacks *stacks)
{
	pd_keyset_release(&stacks->frames);
	free(stacks->weights.items);
	*stacks = (struct pd_flame_stacks){ 0 };
}
