/*
 * declarations: what a perf.data has to declare ahead of its records, gathered from a whole line
 * stream.
 *
 * All zeros is empty.
 */
#pragma once

#include "base/map.h"
#include "format/repack/data_file.h"

struct pd_declared_event {
	pd_name name;
	uint64_t id;
	struct perf_event_attr attr;
};

struct pd_declarations {
	PD_VEC(struct pd_declared_event) events;
	struct pd_map ids;                     /* by name; an event's place plus one */
	uint64_t sample_type;                  /* the optional fields that any record has */
	PD_VEC(struct pd_build_id) listed_ids; /* by path */
	uint64_t last_time;
	bool is_out_of_order, has_maps;
	uint64_t with_extras, with_copied_stacks, with_bare_stacks, with_paths, totals;
};

void pd_declarations_note(struct pd_declarations *declarations, const struct pd_names *names,
			  const struct pd_record *record);
/* Adds the events to the file, and warns of what perf.data will not hold. */
void pd_declarations_declare(struct pd_declarations *declarations, struct pd_data_file *file);
/* Only for an event that was noted. */
const struct pd_declared_event *pd_declared_event(const struct pd_declarations *declarations,
						  pd_name name);
/* What #buildid lines say of the path: no id, one, or PD_BUILD_ID_GONE for several. */
const struct pd_build_id *pd_declarations_only_id(struct pd_declarations *declarations,
						  pd_name path);
void pd_declarations_release(struct pd_declarations *declarations);
