/*
 * breaks: counts broken stacks by the kind of code in which they break, since the remedy differs.
 */
#pragma once

#include "stream/resolve/lookup.h"

/* For a copied stack whose outermost frame so far is at `address`. */
void pd_note_lost_track(struct pd_lookup *lookup, const struct pd_scope *scope, uint64_t address);
/* For the named frames of a sample that has a caller outside every mapping. */
void pd_note_broken_chain(struct pd_lookup *lookup, bool was_copied);
