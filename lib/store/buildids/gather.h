/*
 * gather: finds and checks the local files that belong in one build's entry.
 */
#pragma once

#include "debuginfo/files/find.h"
#include "store/buildids/list.h"
#include "store/store.h"

struct pd_piece {
	struct pd_store_key key;
	struct pd_text bytes;
	const struct pd_elf_file *elf; /* NULL if it is not an ELF file */
};

/* A zeroed struct is empty. It owns what the pieces point to. */
struct pd_gathering {
	struct pd_piece pieces[4]; /* of one id first; a dwz supplement, last, has its own */
	size_t count;
	char *lack; /* NULL if symbols and unwinding will work, else why not */

	struct pd_found found;
	struct pd_elf_file *stamped[2];
	struct pd_buf kallsyms, perf_map, jitdump;
};

struct pd_gather_options {
	bool with_dwarf;
	const char *kallsyms; /* a table that the user trusts, or NULL */
};

void pd_gather(const struct pd_finder *finder, const struct pd_build *build,
	       struct pd_gather_options options, struct pd_gathering *gathering);
/* For a .dwo or .dwp file, which is stamped with `id`. */
void pd_gather_split(const struct pd_elf_file *file, const struct pd_build_id *id,
		     struct pd_gathering *gathering);
void pd_gathering_release(struct pd_gathering *gathering);

/* Removes from the list the builds whose files are all available here. */
bool pd_keep_missing(struct pd_build_list *list, const struct pd_symbol_options *options,
		     struct pd_diag *diag);

/*
 * Whether --kallsyms applies to this build. Not to a vmlinux, since any program may have that name.
 */
bool pd_build_takes_vouched_table(const struct pd_build *build);
