/*
 * counter: the per-sample path of a hist, which finds each sample's rows and adds to them.
 *
 * The hist owns its counter.
 */
#pragma once

#include "report/hist.h"

struct pd_counter *pd_counter_new(struct pd_hist *hist);
void pd_counter_free(struct pd_counter *counter);
PD_DEFINE_AUTO(pd_counter)

/* The sums must be known to fit. */
void pd_count_sample(struct pd_counter *counter, const struct pd_record *record);
/* Until this, the last samples may be missing from the hist. */
void pd_counter_finish(struct pd_counter *counter);
/* The number of a row, which is added with no samples if it is new. */
uint32_t pd_hist_add_row(struct pd_hist *hist, const struct pd_run_buffer *row);
