/*
 * kallsyms: the kernel's symbol table in text form: /proc/kallsyms, a copy of it, or a System.map.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/symbols/symtab.h"

struct pd_kallsyms {
	struct pd_symtab kernel;
	struct pd_symtab others; /* while reading: the addresses of all other symbols */
	struct pd_keyset module_names;
	PD_VEC(struct pd_symtab) modules;
};

/* The caller owns it. Fails on a malformed line, and if the addresses are hidden. */
bool pd_kallsyms_read(struct pd_kallsyms **read, const char *path, struct pd_diag *diag);
void pd_kallsyms_free(struct pd_kallsyms *kallsyms);
PD_DEFINE_AUTO(pd_kallsyms)

/* The code symbols of "[name]", borrowed, or NULL. */
struct pd_symtab *pd_kallsyms_module(const struct pd_kallsyms *kallsyms, struct pd_text name);
