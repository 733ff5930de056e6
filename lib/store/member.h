/*
 * member: the kinds of file in an entry of the build-id directory, and how complete each one is.
 */
#pragma once

#include "base/build_id.h"
#include "store/fingerprint.h"

enum pd_member {
	PD_MEMBER_ELF,
	PD_MEMBER_DEBUG,
	PD_MEMBER_KALLSYMS,
	PD_MEMBER_VDSO,
	PD_MEMBER_PERF_MAP, /* empty if the process wrote none */
	PD_MEMBER_JITDUMP,
	PD_MEMBER_COUNT,
};

static inline bool pd_member_is_jit(enum pd_member member)
{
	return member == PD_MEMBER_PERF_MAP || member == PD_MEMBER_JITDUMP;
}

static inline bool pd_member_may_have_twins(enum pd_member member)
{
	return member == PD_MEMBER_ELF || member == PD_MEMBER_DEBUG;
}

const char *pd_member_name(enum pd_member member);
/* PD_MEMBER_COUNT if no member has that name. A twin's, such as elf.2, counts. */
enum pd_member pd_member_named(struct pd_text name);

/* One file is richer than another if it holds all of these that the other does, and more. */
enum pd_content {
	PD_CONTAINS_CODE = 1 << 0,
	PD_CONTAINS_LOADED_TABLES = 1 << 1, /* .dynsym or .eh_frame, which a debug file lacks */
	PD_CONTAINS_SYMBOLS = 1 << 2,
	PD_CONTAINS_FRAMES = 1 << 3, /* .debug_frame, or DWARF that has no need of it */
	PD_CONTAINS_DWARF = 1 << 4,
};

struct pd_appraisal {
	const char *fault; /* NULL, or why the file is unusable: "is truncated" */
	unsigned holds;    /* a set of enum pd_content */
	uint64_t grown_to; /* the size of a map or jitdump, where longer is richer */
	struct pd_fingerprint fingerprint;
};

/*
 * Kernel symbol tables, perf maps and jitdumps contain no id, so only their form is checked. For an
 * ELF file that is yet to be stamped (see content_id.h), `id` is NULL.
 */
struct pd_appraisal pd_member_appraise(int fd, enum pd_member member, const struct pd_build_id *id);
struct pd_appraisal pd_member_appraise_bytes(struct pd_text bytes, enum pd_member member,
					     const struct pd_build_id *id);

static inline bool pd_is_richer(struct pd_appraisal a, struct pd_appraisal b)
{
	return !a.fault && (b.fault || a.grown_to > b.grown_to ||
			    (a.holds != b.holds && (a.holds & b.holds) == b.holds));
}

/* A separate debug file is stored as `debug`, whichever member it was offered as. */
static inline enum pd_member pd_member_fitting(enum pd_member member, struct pd_appraisal file)
{
	return member == PD_MEMBER_ELF &&
			       !(file.holds & (PD_CONTAINS_CODE | PD_CONTAINS_LOADED_TABLES))
		       ? PD_MEMBER_DEBUG
		       : member;
}
