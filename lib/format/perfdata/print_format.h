/*
 * print_format: learns from a tracepoint's print format whether an array is text or data, which its
 * declaration does not say.
 */
#pragma once

#include "base/text.h"

enum pd_printing {
	PD_NOT_PRINTED,
	PD_PRINTED_AS_TEXT, /* or in a way that gives no hint */
	PD_PRINTED_AS_DATA,
};

struct pd_array_use {
	enum pd_printing printing;
	uint64_t item_size; /* 0 if unknown */
};

/* `print` is what follows "print fmt:". Only its start is looked at, if it is very long. */
struct pd_array_use pd_use_of_array(struct pd_text print, const char *name);
