/*
 * probe_sites: the places in a file where the kernel is to put a probe.
 */
#pragma once

#include "base/diag.h"
#include "base/text.h"

/* Both are offsets in the file. */
struct pd_probe_site {
	uint64_t offset;
	uint64_t semaphore; /* 0: none */
};

enum pd_probe_kind {
	PD_PROBE_ENTRY,
	PD_PROBE_RETURN,
	PD_PROBE_USDT,
};

struct pd_probe {
	enum pd_probe_kind kind;
	const char *path;
	unsigned word_size;                 /* of the file's code */
	bool may_throw;                     /* its name suggests C++ or Rust */
	PD_VEC(struct pd_probe_site) sites; /* ascending; the owner frees them */
};

/*
 * Adds at least one site, or fails with a usage error. `sought` is a function, or PROVIDER:NAME.
 * Messages begin with `label`.
 */
bool pd_find_probe_sites(struct pd_probe *probe, struct pd_text sought, const char *label,
			 struct pd_diag *diag);
