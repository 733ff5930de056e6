/*
 * numbered_chain: a lane's short cut from a recorded call chain to the sink's number for each
 * frame (see model/lane.h). A zeroed struct is empty.
 */
#pragma once

#include "model/lane.h"
#include "stream/resolve/lookup.h"

/* It starts small, to stay in the CPU's cache, and is replaced with a larger one as it fills. */
struct pd_numbered_addresses {
	struct pd_numbered_address *slots;
	unsigned bits;
	size_t added;
};

struct pd_chain_numberer {
	struct pd_numbered_addresses callers, hits;
	struct pd_frame_context *contexts;
	uint32_t last_tag;
	uint32_t era; /* of the page cache, which all this was taken from */
	PD_VEC(uint32_t) room;
	struct pd_frame_numbers numbers;
};

/* Call it before each stretch. */
void pd_chain_numberer_start(struct pd_chain_numberer *numberer, const struct pd_lookup *lookup,
			     enum pd_numbering numbering);
void pd_chain_numberer_release(struct pd_chain_numberer *numberer);

/*
 * For the sample in hand, which must have its comm already. NULL if any frame has no number
 * yet, or would count in a warning. Borrowed until the next call.
 */
const struct pd_frame_numbers *pd_number_chain(struct pd_chain_numberer *numberer,
					       struct pd_lookup *lookup, struct pd_lane *sink);
