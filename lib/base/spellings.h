/*
 * spellings: caches how one output format writes each name. A zeroed struct is empty.
 */
#pragma once

#include "base/buf.h"
#include "base/names.h"

struct pd_spellings {
	PD_VEC(struct pd_buf) by_name;
};

/* Must write at least one byte. */
typedef void pd_speller(struct pd_buf *out, const struct pd_names *names, pd_name name);

/* Use one speller with one table. */
static inline void pd_put_spelling(struct pd_buf *out, struct pd_spellings *spellings,
				   pd_speller *spell, const struct pd_names *names, pd_name name)
{
	struct pd_buf *known = PD_SLOT(spellings->by_name, name);

	if (PD_UNLIKELY(!known->length)) {
		spell(known, names, name);
		memset(pd_buf_room(known, PD_SLACK), 0, PD_SLACK);
	}
	pd_put_with_slack(out, pd_buf_text(known));
}

static inline void pd_spellings_release(struct pd_spellings *spellings)
{
	PD_EACH (known, spellings->by_name)
		pd_buf_release(known);
	free(spellings->by_name.items);
}
