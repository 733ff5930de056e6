/*
 * groups: splits members into groups by their tokens, and sums each group's values. Repeated level
 * by level, this builds a tree without recursion. A zeroed grouper is empty.
 */
#pragma once

#include "base/names.h"

struct pd_group_member {
	uint32_t node;  /* for the caller's use */
	uint32_t token; /* what it is grouped by; a name, or little more */
	uint64_t value;
};

struct pd_group {
	uint32_t token;
	uint32_t start, count; /* among the members */
	uint32_t level;
	uint64_t weight; /* the sum of the members' values */
};

struct pd_grouper {
	PD_VEC(struct pd_group_member) members;
	PD_VEC(struct pd_group) waiting; /* a stack */
	PD_VEC(struct pd_group_member) spare;
	PD_VEC(uint32_t) ordinals; /* by token */
};

/* Pushes a group of the next level for each token among `parent`'s members. Returns how many. */
size_t pd_split_group(struct pd_grouper *grouper, struct pd_group parent);
void pd_grouper_release(struct pd_grouper *grouper);
