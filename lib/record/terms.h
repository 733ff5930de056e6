/*
 * terms: the KEY=VALUE lists between an event's slashes, and the PMUs in sysfs that define keys.
 */
#pragma once

#include "record/event_specs.h"

/* The sysfs directory that has a subdirectory for each PMU. Free it. */
char *pd_pmus_folder(const struct pd_event_sources *sources);
/* Sets the type and CPUs of `event`. False if there is no such PMU. */
bool pd_pmu_describe(const char *pmu_folder, struct pd_event_spec *event);
/* Whether the PMU has a named event of this name. */
bool pd_pmu_has_event(const char *pmu_folder, struct pd_text name);

/* Decimal, or hex after 0x. */
bool pd_parse_term_number(struct pd_text text, uint64_t *number);
/*
 * `pmu_folder` is NULL for an event that takes only the generic terms. Names are stored in `texts`.
 */
bool pd_apply_terms(struct pd_event_spec *event, const char *pmu_folder, struct pd_text terms,
		    struct pd_arena *texts, struct pd_diag *diag);
