/*
 * build_id: the identity of one build of an ELF file, as far as perf.data can hold it.
 */
#pragma once

#include "base/text.h"

enum {
	PD_BUILD_ID_MAX = 20
};

struct pd_build_id {
	uint8_t bytes[PD_BUILD_ID_MAX]; /* zero past `length` */
	uint8_t length;                 /* 0: none */
};

struct pd_build_id_hex {
	char text[2 * PD_BUILD_ID_MAX + 1];
};

/* A longer id is truncated, as in the kernel and perf. */
struct pd_build_id pd_build_id_of(const void *bytes, size_t length);
bool pd_build_id_parse(struct pd_text hex, struct pd_build_id *id);
struct pd_build_id_hex pd_build_id_hex(const struct pd_build_id *id);

/*
 * Old recordings pad a short id with zeros, so lengths are not compared. An absent id is not equal
 * to any id, even another absent one.
 */
static inline bool pd_build_id_equal(const struct pd_build_id *a, const struct pd_build_id *b)
{
	return a->length && b->length && !memcmp(a->bytes, b->bytes, PD_BUILD_ID_MAX);
}

/* An id of all zeros marks a build that is known to be gone: no file may stand in for it. */
#define PD_BUILD_ID_GONE ((struct pd_build_id){ .length = PD_BUILD_ID_MAX })

static inline bool pd_build_id_is_gone(const struct pd_build_id *id)
{
	return pd_build_id_equal(id, &PD_BUILD_ID_GONE);
}
