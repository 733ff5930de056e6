/*
 * roles: whether an event's name makes it the entry or the return of a call, and of which.
 */
#pragma once

#include "base/names.h"

enum pd_call_kind {
	PD_NOT_A_CALL,
	PD_RAW_SYSTEM_CALL,
	PD_NAMED_SYSTEM_CALL,
	PD_PROBED_CALL,
};

struct pd_call_role {
	enum pd_call_kind kind;
	bool is_return;
	pd_name call;  /* PD_NONE if it varies by sample */
	pd_name probe; /* the function with its file, alike for its entry and its return */
};

struct pd_call_role pd_call_role_of(struct pd_names *names, pd_name event);
