/*
 * member_role: what a member of an archive is for, judging only by its header.
 */
#pragma once

#include "store/archive/untar.h"
#include "store/member.h"

enum pd_role_kind {
	PD_ROLE_ENTRY_FILE,
	PD_ROLE_RECORDING,
	PD_ROLE_INNER_ARCHIVE, /* the symbols in what `perf archive --all` writes */
	PD_ROLE_UNKNOWN_FILE,  /* may yet prove to be a recording */
	PD_ROLE_SCAFFOLDING,   /* directories and links, which are rebuilt and not read */
	PD_ROLE_REFUSED,
};

struct pd_role {
	enum pd_role_kind kind;
	const char *refusal; /* "is a device" */
	/* For an entry's file: */
	struct pd_text entry; /* PATH/ID, borrowed from the member */
	struct pd_build_id id;
	enum pd_member member;
	bool may_be_compressed; /* perf caches a kernel module as it finds it */
};

struct pd_role pd_role_of(const struct pd_tar_member *member);

/* The name under which the recording at `path` is archived. Free it. */
char *pd_recording_member_name(const char *path);
