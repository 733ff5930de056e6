/*
 * resolver: completes a sample with the paths and names that a command needs and the input lacks.
 *
 * The caller owns the resolver and the stack cursor. Frames are written into the cursor, and the
 * sample borrows them until the cursor is next used. Two resolvers share nothing.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/symbols/options.h"
#include "model/machine/machine.h"

struct pd_resolver;

/* Scratch space for one stack. All zeros is empty. */
struct pd_stack_cursor {
	PD_VEC(struct pd_frame) frames; /* root first */
	PD_VEC(struct pd_frame) spare;  /* leaf first */
};

void pd_stack_cursor_release(struct pd_stack_cursor *cursor);

/* `needs` is a set of enum pd_needs. The options are borrowed. */
bool pd_resolver_new(struct pd_resolver **made, const struct pd_symbol_options *options,
		     unsigned needs, struct pd_names *names, struct pd_diag *diag);
void pd_resolver_free(struct pd_resolver *resolver);
PD_DEFINE_AUTO(pd_resolver)

/* Call it before each input's samples. The machine is borrowed until the next call. */
void pd_resolver_start(struct pd_resolver *resolver, struct pd_machine *machine);

/* Fills in the record's sample, comm and path included. Returns whether it changed anything. */
bool pd_resolve(struct pd_resolver *resolver, struct pd_record *record,
		struct pd_stack_cursor *cursor);

/* Says what was left unresolved and why, and which options came too late. */
void pd_resolver_finish(struct pd_resolver *resolver);
