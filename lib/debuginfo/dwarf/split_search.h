/*
 * split_search: finds the split unit that belongs to a skeleton unit, and checks it by its id.
 *
 * Split files have no build-id, so the build-id directory holds them under made-up ones: "pd-dwo"
 * and the unit's id, or "pd-dwp" and the start of the program's. Archives depend on these ids.
 */
#pragma once

#include "debuginfo/dwarf/split_file.h"
#include "debuginfo/files/find.h"

/* The caller sets the first two members, which are borrowed. */
struct pd_split_search {
	const struct pd_finder *finder;
	const struct pd_found *files;

	bool packages_are_open, has_warned;
	/* The program's paths, and the targets of those that are links. Set with `packages`. */
	struct pd_paths places;
	PD_VEC(struct pd_split_file *) packages;
	struct pd_split_file *latest; /* of the .dwo files */
	/* After a successful search: the file that held the unit, and the id to store it under. */
	struct pd_elf_file *source;
	struct pd_build_id source_id;
};

void pd_split_search_release(struct pd_split_search *search);

/* False if `skeleton` is none, or its split unit is missing. That lasts until the next call. */
bool pd_split_search_unit(struct pd_split_search *search, const struct pd_unit *skeleton,
			  struct pd_unit *unit);
/* A file that the last call may have read and that has changed since it was opened, or NULL. */
struct pd_elf_file *pd_split_search_changed(struct pd_split_search *search);

/* `file` is borrowed for the call. Returns false to stop. */
typedef bool pd_split_visitor(void *context, struct pd_elf_file *file,
			      const struct pd_build_id *id);
/* Visits the .dwo or .dwp file of each of a program's split units. False if it was stopped. */
bool pd_visit_split_files(const struct pd_finder *finder, const struct pd_found *files,
			  pd_split_visitor *visit, void *context);
