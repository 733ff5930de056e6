/*
 * variables: finds the variable, and its program or library, at a data address.
 *
 * The kernel reports .bss as anonymous memory, and does not distinguish a loaded file from one that
 * was only mapped for reading. So the file's segments are checked against the whole address space.
 */
#pragma once

#include "debuginfo/locator.h"
#include "model/places.h"

/* The mapping of the file whose variable may be there, perhaps in its .bss. NULL if none may. */
const struct pd_mapping *pd_file_mapping_for_data(const struct pd_space *space, uint64_t address);

/* Sets `doubted` to the file if the variable's name is missing or unchecked, and else clears it. */
struct pd_datum pd_datum_at(struct pd_locator *locator, const struct pd_scope *scope,
			    uint64_t address, const struct pd_sought_file **doubted);
