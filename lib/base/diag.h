/*
 * diag: how the library reports failures, losses and progress to its caller.
 *
 * The code that finds a fault describes it, naming the place and the cause, and its callers pass
 * `false` up. To "fail the diag" is to store such a failure. A "loss" is a fault after which work
 * goes on, but the result is partial. Control bytes in a message are escaped.
 *
 * The caller owns the struct, and objects keep a pointer to it. A zeroed one prints nothing, which
 * suits attempts whose failure does not matter.
 */
#pragma once

#include "base/alloc.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

/* In a printf-like function: prints its format and arguments into an array, as far as they fit. */
#define PD_PRINT_INTO(array, format)                                                               \
	do {                                                                                       \
		va_list arguments_;                                                                \
		va_start(arguments_, format);                                                      \
		vsnprintf(array, sizeof(array), format, arguments_);                               \
		va_end(arguments_);                                                                \
	} while (0)

enum pd_level {
	PD_DETAIL,  /* shown with -v */
	PD_WARNING, /* hidden by -q */
	PD_LOSS,    /* always shown; the result is partial */
};

struct pd_diag {
	void (*say)(void *context, enum pd_level level, const char *message);
	void (*progress)(void *context, const char *what, uint64_t done, uint64_t total);
	void *context;
	bool partial;
	bool failed;
	bool lost_input; /* one input failed and was reported; the others were read */
	bool bad_usage;  /* the failure lies in an option's value */
	char failure[PATH_MAX + 512];
};

/* These return false. Only the first failure is kept, since later ones usually follow from it. */
bool pd_fail(struct pd_diag *diag, const char *format, ...) PD_PRINTF(2);
bool pd_fail_errno(struct pd_diag *diag, const char *format, ...) PD_PRINTF(2);
bool pd_fail_usage(struct pd_diag *diag, const char *format, ...) PD_PRINTF(2);

void pd_say(struct pd_diag *diag, enum pd_level level, const char *format, ...) PD_PRINTF(3);

/* Call it every megabyte or so. `total` is 0 if unknown. */
static inline void pd_progress(struct pd_diag *diag, const char *what, uint64_t done,
			       uint64_t total)
{
	if (diag->progress)
		diag->progress(diag->context, what, done, total);
}
