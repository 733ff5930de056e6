/*
 * joiner: keeps the parts of a joined file apart, for perf and for pd. See perfdata/joined.h.
 *
 * Note every record first, then write them in the same order. A zeroed struct is empty.
 */
#pragma once

#include "format/perfdata/joined.h"
#include "format/repack/data_file.h"

struct pd_joiner {
	PD_VEC(struct pd_boot) boots; /* by part */
	size_t shown_boot;            /* the part, from 1, whose kernel perf sees */
	pd_name arch;

	size_t part; /* being written, from 1 */
	bool is_whole;
	struct pd_kernel_disguise kernel;
	struct pd_map aliases, used_ids;
	uint32_t last_alias;
	struct pd_keyset builds;
	PD_VEC(pd_name) shown_paths;   /* by build */
	PD_VEC(uint32_t) build_counts; /* by path */
};

void pd_joiner_note(struct pd_joiner *joiner, struct pd_names *names,
		    const struct pd_record *record);
void pd_joiner_release(struct pd_joiner *joiner);

static inline bool pd_joiner_has_parts(const struct pd_joiner *joiner)
{
	return joiner->boots.count > 1;
}

/* Before the file starts. */
void pd_joiner_declare(const struct pd_joiner *joiner, struct pd_data_file *data);
/*
 * Writes a start or end mark, #info or #buildid, and returns true. In any other record, it replaces
 * the ids with those that perf is to see.
 */
bool pd_joiner_take(struct pd_joiner *joiner, struct pd_data_file *data, struct pd_record *record);
/* The path under which perf is to see a mapping of this build; PD_NONE if not at all. */
pd_name pd_joiner_path_for(struct pd_joiner *joiner, struct pd_data_file *data,
			   const struct pd_mmap *mmap, const struct pd_build_id *id);
/* Disguises the kernel's addresses in a chain as the kernel writes it. */
void pd_joiner_disguise_chain(const struct pd_joiner *joiner, char *chain);
