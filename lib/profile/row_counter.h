/*
 * row_counter: the per-sample path of a profile, which finds each sample's rows and adds to them.
 *
 * The profile owns its counter.
 */
#pragma once

#include "profile/profile.h"

struct pd_row_counter *pd_row_counter_new(struct pd_profile *profile);
void pd_row_counter_free(struct pd_row_counter *counter);
PD_DEFINE_AUTO(pd_row_counter)

/* The sums must be known to fit. */
void pd_count_sample(struct pd_row_counter *counter, const struct pd_record *record, pd_name event,
		     struct pd_tally tally);
/* Until this, the last samples may be missing from the profile. */
void pd_row_counter_finish(struct pd_row_counter *counter);
