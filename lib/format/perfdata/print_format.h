/*
 * print_format: what a tracepoint's print format tells of an array, which its declaration does not.
 */
#pragma once

#include "base/text.h"

enum pd_printing {
	PD_NOT_PRINTED,
	PD_PRINTED_AS_TEXT, /* or in some way that tells nothing */
	PD_PRINTED_AS_DATA,
};

struct pd_array_use {
	enum pd_printing printing;
	uint64_t item_size; /* 0 if it is not said */
};

/* `print` is what follows "print fmt:". Only its start is looked at, if it is very long. */
struct pd_array_use pd_use_of_array(struct pd_text print, const char *name);
