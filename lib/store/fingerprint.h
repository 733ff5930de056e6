/*
 * fingerprint: distinguishes "twins": files that share a build-id but whose code has different
 * addresses or symbols. That happens after patchelf or BOLT, or if the linker was given a fixed id.
 *
 * Stripping or slimming a file removes parts of its fingerprint, but changes none. Recordings hold
 * the short form, so the way it is computed must never change.
 */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/* Each part is a hash, or 0 if the file lacks that information. */
struct pd_fingerprint {
	uint32_t layout;    /* where the code segments lie, in the file and in memory */
	uint32_t functions; /* where they start, by the index of the unwind table */
	uint32_t text;      /* the extent of .text, which a debug file knows too */
	uint32_t symbols;   /* the last functions in .symtab */
};

/* Reads a few dozen KiB, however large the file. `elf` may be NULL. */
struct pd_fingerprint pd_fingerprint_of(Elf *elf);

static inline bool pd_hashes_clash(uint32_t a, uint32_t b)
{
	return a && b && a != b;
}

static inline bool pd_are_twins(struct pd_fingerprint a, struct pd_fingerprint b)
{
	return pd_hashes_clash(a.layout, b.layout) || pd_hashes_clash(a.text, b.text) ||
	       pd_hashes_clash(a.functions, b.functions) || pd_hashes_clash(a.symbols, b.symbols);
}

/* The short form, in 24 bits. 0 if the layout is not known. */
uint32_t pd_fingerprint_shorten(struct pd_fingerprint fingerprint);
bool pd_short_fingerprints_clash(uint32_t a, uint32_t b);
/* For a debug file, which has no short form. */
bool pd_short_fingerprint_rules_out(uint32_t recorded, struct pd_fingerprint debug);

/* Whether the last functions in the smaller .symtab are in the larger too, as after strip -x. */
bool pd_symbols_agree(Elf *a, Elf *b);
