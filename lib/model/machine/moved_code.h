/*
 * moved_code: tells which file's code lies in memory that a program copied it to.
 */
#pragma once

#include "model/machine/machine.h"

/* The mapping that the copy replaces, or NULL if it is no copy. */
const struct pd_mapping *pd_original_of_copy(const struct pd_process *process,
					     const struct pd_mmap *copy);
/* Extends `tail` back over a copy that lies between it and the rest of its file. */
void pd_fill_hole_before(const struct pd_space *space, struct pd_mapping *tail);
