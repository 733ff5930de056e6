/*
 * symbols: finds the right file for a recorded one, and resolves its addresses.
 *
 * The caller owns the pd_symbols, which owns every image. Files are opened when first asked for and
 * shared between inputs by build-id. Two pd_symbols share nothing.
 */
#pragma once

#include "debuginfo/symbols/image.h"

/* Fails if a file or directory named in the options cannot be used. */
bool pd_symbols_new(struct pd_symbols **made, const struct pd_symbol_options *options,
		    struct pd_names *names, struct pd_diag *diag);
void pd_symbols_free(struct pd_symbols *symbols);
PD_DEFINE_AUTO(pd_symbols)

/*
 * Slow, so keep the result. Never NULL: an image that was not found has no symbols. `time` is that
 * of a sample in the mapping, or PD_NO_TIME.
 */
struct pd_image *pd_symbols_open(struct pd_symbols *symbols, const struct pd_mapping *mapping,
				 const struct pd_origin *origin, uint64_t time);
/* Returns the shared image equal to `image`, which must own nothing. */
struct pd_image *pd_symbols_keep(struct pd_symbols *symbols, const struct pd_image *image);

/* The function that holds a run-time address. For JIT code, see jit_image.h. */
struct pd_function pd_image_function(struct pd_image *image, const struct pd_mapping *mapping,
				     uint64_t address);
