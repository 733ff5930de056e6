/*
 * find: searches for the files of one build, and checks each by its build-id. It loads no symbols.
 * doc/symbols.md lists the places. For "twin", see store/fingerprint.h.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/files/fit.h"
#include "debuginfo/files/paths.h"
#include "debuginfo/symbol_options.h"

struct pd_finder {
	struct pd_symbol_options options;
	char *store;       /* the build-id directory, or NULL */
	const char *symfs; /* "" if unset */
	struct pd_debuginfod *debuginfod;
	struct pd_diag *diag;
};

/* The caller owns it. Fails if a directory or server that the options name cannot be used. */
bool pd_finder_new(struct pd_finder **made, const struct pd_symbol_options *options,
		   struct pd_diag *diag);
void pd_finder_free(struct pd_finder *finder);
PD_DEFINE_AUTO(pd_finder)

struct pd_wanted {
	struct pd_build_id build_id;
	const char *path;    /* as recorded: a program, library, module, [vdso] or the kernel */
	const char *release; /* of the kernel, or NULL for this machine's */
	int32_t pid;         /* a process that mapped it, to look in its container; or 0 */
	bool is_user;        /* not the kernel, whatever its name suggests */
	struct pd_sighting sighting;
};

/* The best file for each use, or NULL. One file may serve several. A zeroed struct is empty. */
struct pd_found {
	struct pd_elf_file *code;       /* has the program headers, .dynsym, PLT and .eh_frame */
	struct pd_elf_file *symbols;    /* has the largest .symtab */
	struct pd_elf_file *debug;      /* has DWARF */
	struct pd_elf_file *supplement; /* the dwz file of `debug`, under an id of its own */

	struct pd_paths places; /* its files' locations, for relative links */

	struct pd_build_id build_id;
	bool saw_another_build;
	bool saw_twin;
	enum pd_likeness likeness; /* of `code` to the file that ran, if it has a twin */
	int open_error;            /* the errno of a candidate that exists and could not be used */
	bool is_completed;
	char *agreed_path; /* the wanted one, if all the copies that could have run were alike */
	time_t searched_at;
	PD_VEC(struct pd_elf_file *) owned;
};

void pd_found_release(struct pd_found *found);

static inline bool pd_found_any(const struct pd_found *found)
{
	return found->code || found->symbols || found->debug;
}

/*
 * Fills an empty `found`, or adds to one that pd_found_adopt began. It downloads only what is
 * needed for symbols.
 */
void pd_find(const struct pd_finder *finder, const struct pd_wanted *wanted,
	     struct pd_found *found);
/* Whether a search for the same build-id would only find the same again. */
bool pd_found_serves(const struct pd_found *found, const struct pd_wanted *wanted);
/* The short fingerprints of the local files that share this build-id, the likeliest first. */
typedef PD_VEC(uint32_t) pd_fingerprints;
pd_fingerprints pd_find_twins(const struct pd_finder *finder, const struct pd_wanted *wanted);
/* The first of its files that has been written to since it was opened, or NULL. */
const struct pd_elf_file *pd_found_changed(const struct pd_found *found);
/* After pd_find: downloads the debug file if there is none, and finds its supplement. */
void pd_find_dwarf(const struct pd_finder *finder, struct pd_found *found);
/* Ranks files as a source of code. 0 for NULL, or for one that cannot serve. */
unsigned pd_worth_as_code(const struct pd_elf_file *binary);
/* Takes ownership of a file that the caller has judged to be the right one. */
void pd_found_adopt(struct pd_found *found, struct pd_elf_file *binary);

/* The stored copy of that kernel's table, or /proc/kallsyms if it runs now, or NULL. Free it. */
char *pd_find_kallsyms(const struct pd_finder *finder, const struct pd_build_id *id);
/* The vdso of this process, or NULL. The caller owns it. */
struct pd_elf_file *pd_own_vdso(void);
