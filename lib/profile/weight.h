/*
 * weight: the field that a profile sums in place of the period.
 */
#pragma once

#include "base/map.h"
#include "model/field.h"

/* The weight of pd-hist --latency: a sample's share of the time that passed. */
#define PD_LATENCY "period/parallelism"

struct pd_weight {
	pd_name name;
	bool is_latency; /* the field then divides the period */
	struct pd_field field;
	struct pd_map remainders;                  /* of those divisions, by event and divisor */
	uint64_t weighed, lacking, unfit, rounded; /* samples */
};

/* With no name, or that of the period, `*made` is left as it is. */
bool pd_weight_new(struct pd_weight **made, const char *name, struct pd_names *names,
		   struct pd_diag *diag);
void pd_weight_free(struct pd_weight *weight);
PD_DEFINE_AUTO(pd_weight)
/* The total weight of the samples that the record stands for. False if they are to be left out. */
bool pd_weigh(struct pd_weight *weight, const struct pd_record *record, uint64_t *sum);
/* Reports what was left out or rounded. */
void pd_weight_finish(const struct pd_weight *weight, struct pd_diag *diag);
