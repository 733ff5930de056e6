/*
 * stacks: the distinct stacks of a flame graph, which are the rows of a profile, and their weights.
 *
 * It is a sink. The caller owns it, and it borrows the names and the diag.
 */
#pragma once

#include "profile/profile.h"

enum pd_flame_kind {
	PD_FLAME_NATIVE, /* or of unspecified kind */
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
	double other;              /* a stream's samples, or a differential graph's value before */
	double blocked, preempted; /* parts of the value */
};

static inline void pd_flame_add(struct pd_flame_weight *sum, struct pd_flame_weight more)
{
	sum->value += more.value;
	sum->other += more.other;
	sum->blocked += more.blocked;
	sum->preempted += more.preempted;
}

enum pd_flame_source {
	PD_FLAME_OF_FOLDED,
	PD_FLAME_OF_DIFF,
	PD_FLAME_OF_STREAM,
};

/* The rows of one event. */
struct pd_flame_graph {
	pd_name event; /* PD_NONE if the stacks are folded, or there are none */
	PD_VEC(uint32_t) rows;
};

struct pd_flame_stacks {
	struct pd_sink sink;
	struct pd_profile *profile;
	PD_VEC(uint8_t) path_kinds; /* by name: an enum pd_flame_kind plus one */
	uint32_t sweeps;            /* of the names, when path_kinds was last emptied */
	bool input_has_samples;
	enum pd_flame_source source;
	/* Once the sink is finished, one or more. The first is the one that is drawn. */
	PD_VEC(struct pd_flame_graph) graphs;
};

/* Only the events and the weight of `options` are used. */
bool pd_flame_stacks_new(struct pd_flame_stacks **made, const struct pd_profile_options *options,
			 struct pd_names *names, struct pd_diag *diag);
void pd_flame_stacks_free(struct pd_flame_stacks *stacks);
PD_DEFINE_AUTO(pd_flame_stacks)

/* A row's frames, root first. Rows may have equal frames. */
struct pd_run pd_flame_frames(const struct pd_flame_stacks *stacks, uint32_t row);
struct pd_flame_weight pd_flame_weight_of(const struct pd_flame_stacks *stacks, uint32_t row);
