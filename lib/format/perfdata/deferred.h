/*
 * deferred: holds samples whose user frames the kernel writes in a later record, and joins the two.
 *
 * The result is an ordinary sample record, borrowed until the next call. A zeroed struct is empty.
 */
#pragma once

#include "base/buf.h"
#include "format/perfdata/framer.h"
#include "format/perfdata/parts.h"

struct pd_deferred {
	struct pd_map by_tid;
	size_t held_bytes;
	uint64_t sequence;
	struct pd_buf ready; /* an offset in the input before each record */
	size_t ready_used;
};

/* Older headers have no name for this flag. */
static inline bool pd_attr_defers_chains(const struct perf_event_attr *attr)
{
	enum {
		PLACE = 38
	};
	uint64_t flags = PD_LOAD(uint64_t, (const char *)attr +
						   offsetof(struct perf_event_attr, read_format) +
						   sizeof(attr->read_format));

	return flags >> (BYTE_ORDER == LITTLE_ENDIAN ? PLACE : 63 - PLACE) & 1;
}

static inline bool pd_chain_is_deferred(struct pd_text chain)
{
	return chain.length >= 16 &&
	       PD_LOAD(uint64_t, chain.bytes + chain.length - 16) == PD_CONTEXT_USER_DEFERRED;
}

/*
 * Holds a copy of a sample with a deferred chain. The thread's earlier samples whose frames never
 * came become ready.
 */
void pd_deferred_hold(struct pd_deferred *deferred, const struct pd_bytes *record, int32_t tid,
		      struct pd_text chain);
/* The thread's samples become ready, with these frames if the cookie is theirs. */
void pd_deferred_complete(struct pd_deferred *deferred, int32_t tid, uint64_t cookie,
			  struct pd_text frames);
void pd_deferred_give_up(struct pd_deferred *deferred);
bool pd_deferred_next(struct pd_deferred *deferred, struct pd_bytes *record);
void pd_deferred_release(struct pd_deferred *deferred);
