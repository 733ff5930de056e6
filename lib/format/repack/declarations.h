/*
 * declarations: collects from all the records what a perf.data must declare before them. A zeroed
 * struct is empty.
 */
#pragma once

#include "format/repack/data_file.h"

struct pd_declared_event {
	pd_name name, details;
	uint64_t id;
	struct perf_event_attr attr;
};

struct pd_declarations {
	PD_VEC(struct pd_declared_event) events;
	struct pd_map ids;           /* by name; an event's place plus one */
	struct pd_keyset layouts;    /* names and register masks */
	PD_VEC(uint64_t) layout_ids; /* by layout */
	uint64_t sample_type;        /* the optional fields that any record has */
	uint32_t input_count;
	struct pd_keyset listings;             /* inputs and paths */
	PD_VEC(struct pd_build_id) listed_ids; /* by listing; PD_BUILD_ID_GONE if it has several */
	uint64_t last_time;
	bool is_out_of_order, has_maps;
	uint64_t with_bare_stacks, with_paths, totals;
};

void pd_declarations_note(struct pd_declarations *declarations, struct pd_names *names,
			  const struct pd_record *record);
/* Adds the events to the file and starts it. Warns of what perf will not see. */
bool pd_declare(struct pd_declarations *declarations, struct pd_data_file *data);
void pd_declarations_release(struct pd_declarations *declarations);

/* The id that an input, counted from 1, lists for a path. It may be empty. */
struct pd_build_id pd_listed_id(const struct pd_declarations *declarations, uint32_t input,
				pd_name path);

/* Each is declared if it is new, and is borrowed until the next call. */
struct pd_declared_event *pd_event_named(struct pd_declarations *declarations,
					 const struct pd_names *names, pd_name name);
/*
 * An attr has only one register mask, so samples with a different mask get a copy of their event.
 */
struct pd_declared_event *pd_event_to_hold(struct pd_declarations *declarations,
					   const struct pd_names *names,
					   const struct pd_sample *sample);
