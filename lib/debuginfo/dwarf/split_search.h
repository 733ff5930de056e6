/*
 * split_search: finds the split unit that belongs to a skeleton unit, and checks it by its id.
 */
#pragma once

#include "debuginfo/dwarf/split_unit.h"
#include "debuginfo/files/dwarf_file.h"
#include "debuginfo/files/find.h"

/* Set the first three, which are borrowed. */
struct pd_split_search {
	const struct pd_finder *finder;
	const struct pd_found *files;
	const struct pd_dwarf_file *program;

	bool packages_are_open, has_warned;
	PD_VEC(struct pd_split_file *) packages;
	struct pd_split_file *latest; /* of the .dwo files */
};

void pd_split_search_release(struct pd_split_search *search);

/* False if `unit` is no skeleton, or its other half is missing. Names last until the next call. */
bool pd_split_search_calls(struct pd_split_search *search, Dwarf_Die *unit,
			   struct pd_split_calls *calls);
/* A file that the last call may have read and that has changed since it was opened, or NULL. */
struct pd_elf_file *pd_split_search_changed(struct pd_split_search *search);
