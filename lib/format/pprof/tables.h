/*
 * tables: the strings, mappings, functions and locations that a profile's samples refer to.
 *
 * A malformed entry is reported and skipped, and so is everything that refers to it.
 */
#pragma once

#include "base/map.h"
#include "base/source.h"
#include "format/pprof/wire.h"
#include "model/record.h"

struct pd_pprof_mapping {
	pd_name path;
	enum pd_mode mode;
	struct pd_build_id build_id;
	bool has_addresses;
};

struct pd_pprof_function {
	pd_name symbol, file;
};

struct pd_pprof_location {
	size_t first, depth; /* its frames, innermost first; there is at least one */
	bool is_mapped;      /* its mapping has addresses */
};

struct pd_pprof_tables {
	struct pd_source *source;
	struct pd_names *names;
	struct pd_text profile; /* up to the end of its last complete field */
	bool is_cut;
	uint64_t complaints;
	uint64_t allowance; /* what references may still expand to, in bytes and frames */

	PD_VEC(pd_name) strings;
	PD_VEC(struct pd_pprof_mapping) mappings;
	PD_VEC(struct pd_pprof_function) functions;
	PD_VEC(struct pd_pprof_location) locations;
	PD_VEC(struct pd_frame) frames;
	struct pd_map mapping_ids, function_ids, location_ids;
};

/* Reads all of the source, whose window must then be left alone. False if the diag has failed. */
bool pd_pprof_tables_load(struct pd_pprof_tables *tables, struct pd_source *source,
			  struct pd_names *names);
void pd_pprof_tables_release(struct pd_pprof_tables *tables);

/* Reports a loss at a byte of the profile. Only the first few are printed. Returns false. */
bool pd_pprof_complain(struct pd_pprof_tables *tables, const char *at, const char *format, ...)
	PD_PRINTF(3);

/* These report a loss and return false or NULL if what they are asked for is missing. */
bool pd_pprof_spend(struct pd_pprof_tables *tables, const char *at, uint64_t size);
bool pd_pprof_ended_well(struct pd_pprof_tables *tables, const struct pd_pprof_walk *walk);
/* Reads a nested message into `numbers`, by field number. Pass PD_PPROF_FIELDS zeroed entries. */
#define PD_PPROF_FIELDS sizeof(PD_PPROF_MAPPING)
bool pd_pprof_numbers(struct pd_pprof_tables *tables, const struct pd_pprof_walk *field,
		      const char *shape, uint64_t *numbers);
bool pd_pprof_string(struct pd_pprof_tables *tables, const char *at, uint64_t index, pd_name *name);
const struct pd_pprof_location *pd_pprof_location(struct pd_pprof_tables *tables, const char *at,
						  uint64_t id);
