/*
 * losses: counts the samples that the kernel lost from one input, and reports them with advice.
 *
 * A zeroed struct is empty.
 */
#pragma once

#include "base/diag.h"
#include "model/record.h"
#include "model/tally.h"

struct pd_losses {
	struct pd_tally taken; /* the caller adds each sample, and what a filter dropped */
	uint64_t in_rings, by_pmu;
	uint64_t of_clock;  /* lost without a record from any ring buffer */
	uint64_t frequency; /* of that clock, or 0 */
};

/* Processes a PD_LOST record. */
void pd_losses_note(struct pd_losses *losses, const struct pd_record *record,
		    const struct pd_names *names);
/* Reports the losses, and resets the counts. */
void pd_losses_say(struct pd_losses *losses, const char *input_name, struct pd_diag *diag);
