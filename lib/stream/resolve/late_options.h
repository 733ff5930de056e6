/*
 * late_options: warns of symbol options that came after the samples were resolved.
 */
#pragma once

#include "stream/resolve/lookup.h"

/* What was seen of the samples that came resolved. A zeroed struct is none. */
struct pd_already_resolved {
	uint64_t samples;
	size_t deepest;
	bool had_inlined;
};

void pd_late_options_note(struct pd_already_resolved *seen, const struct pd_lookup *lookup);
void pd_late_options_report(const struct pd_already_resolved *seen, const struct pd_lookup *lookup,
			    unsigned needs, struct pd_diag *diag);
