/*
 * whole_calls: a short cut for the raw_syscalls events of a perf.data.
 *
 * It looks ahead over a stretch of undecoded samples, and matches each exit with its entry. At most
 * the entry then goes through the earlier stages, and nothing has to be kept. A pair that needs
 * more attention goes the usual way, at the place of its exit. So does any other sample, at its
 * own.
 */
#pragma once

#include "model/stage.h"
#include "stream/spans/call_names.h"

struct pd_whole_call {
	struct pd_record *entry; /* it has no fields, and may be edited */
	uint64_t end_time;
	struct pd_text fields; /* of its span */
};

/* It borrows both. No stage after `inputs` may drop a sample or need its fields. */
struct pd_whole_calls *pd_whole_calls_new(struct pd_stage *inputs, struct pd_call_names *calls);
void pd_whole_calls_free(struct pd_whole_calls *whole);
PD_DEFINE_AUTO(pd_whole_calls)

/*
 * Takes the next call through `earlier`. It is borrowed until the next one. NULL if anything else
 * comes first, which the caller must then take from `earlier` itself.
 */
const struct pd_whole_call *pd_whole_calls_next(struct pd_whole_calls *whole,
						struct pd_stage *earlier);
/* Call it when an input starts, or names an event. */
void pd_whole_calls_forget_events(struct pd_whole_calls *whole);
