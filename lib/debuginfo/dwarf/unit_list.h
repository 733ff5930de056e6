/*
 * unit_list: finds and loads the units of a program or a supplement. It borrows the file.
 */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* The caller sets `file`, which may be NULL, and zeroes the rest. */
struct pd_unit_list {
	struct pd_dwarf_file *file;
	PD_VEC(struct pd_listed_unit) all;
	uint64_t end; /* of those */
	bool is_complete;
	struct pd_buf room;
};

/*
 * Opens all of the unit at that offset, until the next of that file is opened. It borrows `room`,
 * which receives its bytes.
 */
bool pd_unit_load(struct pd_unit *unit, struct pd_dwarf_file *file, uint64_t offset,
		  struct pd_buf *room);

void pd_unit_list_release(struct pd_unit_list *list);

/*
 * Opens the next unit, and lends it until the next call. Only its first DIE may be used. After the
 * last, ask pd_dwarf_size whether they can be trusted.
 */
bool pd_unit_list_next(struct pd_unit_list *list, struct pd_unit *unit);
/* The unit that holds a DIE to which another refers, or NULL. It is kept, as more will follow. */
const struct pd_unit *pd_unit_list_containing(struct pd_unit_list *list, uint64_t offset);
