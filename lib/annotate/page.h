/*
 * page: writes listings for a person to read, with cold stretches folded, or as TSV or JSON.
 */
#pragma once

#include "annotate/annotate.h"
#include "annotate/listing.h"

/* The listings of each event are adjacent. */
struct pd_annotations {
	struct pd_annotation *items;
	size_t count, capacity;
};

bool pd_write_pages(const struct pd_annotations *listings, const struct pd_profile *profile,
		    const struct pd_annotate_options *options, struct pd_output *output);
bool pd_write_listing_rows(const struct pd_annotations *listings, const struct pd_profile *profile,
			   const struct pd_annotate_options *options, struct pd_output *output);

/* The greater of a row's two shares of its function's cost: without callees, and with them. */
static inline double pd_row_heat(const struct pd_annotation *listing,
				 const struct pd_annotated_row *row)
{
	double own = pd_percent(row->self.period, listing->function->self.period);
	double with_calls = pd_percent(row->children.period, listing->function->children.period);

	return PD_MAX(own, with_calls);
}

static inline bool pd_annotation_has_addresses(const struct pd_annotation *listing)
{
	enum pd_address_kind kind = listing->function->address_kind;

	return listing->is_of_instructions &&
	       (kind == PD_ELF_ADDRESS || kind == PD_RUN_TIME_ADDRESS);
}
