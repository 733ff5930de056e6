/*
 * survey: what a perf.data has to declare ahead of its records, gathered from a whole line stream.
 *
 * All zeros is empty.
 */
#pragma once

#include "base/map.h"
#include "repack/target.h"

struct pd_surveyed_event {
	pd_name name;
	uint64_t id;
	struct perf_event_attr attr;
};

struct pd_survey {
	PD_VEC(struct pd_surveyed_event) events;
	struct pd_map ids;                     /* by name; an event's place plus one */
	uint64_t sample_type;                  /* the optional fields that any record has */
	PD_VEC(struct pd_build_id) listed_ids; /* by path */
	uint64_t last_time;
	bool is_out_of_order, has_maps;
	uint64_t with_extras, with_copied_stacks, with_bare_stacks, with_paths, totals;
};

void pd_survey_note(struct pd_survey *survey, const struct pd_names *names,
		    const struct pd_record *record);
/* Adds the events to the target, and warns of what perf.data will not hold. */
void pd_survey_declare(struct pd_survey *survey, struct pd_target *target);
/* Only for an event that was noted. */
const struct pd_surveyed_event *pd_survey_event(const struct pd_survey *survey, pd_name name);
/* What #buildid lines say of the path: no id, one, or PD_BUILD_ID_GONE for several. */
const struct pd_build_id *pd_survey_only_id(struct pd_survey *survey, pd_name path);
void pd_survey_release(struct pd_survey *survey);
