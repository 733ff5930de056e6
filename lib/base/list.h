/*
 * list: the items of a comma-separated list, as options take them.
 */
#pragma once

#include "base/text.h"

struct pd_list {
	PD_VEC(struct pd_text) parts; /* borrowed from the text; still escaped; may be empty */
};

/* A comma inside <> or () belongs to its item, so that C++ names need no quoting. */
struct pd_list pd_list_split(struct pd_text text);
void pd_list_release(struct pd_list *list);

/* Whether the '<' or '>' at `at` is part of a C++ operator's name, and not a bracket. */
bool pd_is_operator_sign(struct pd_text text, size_t at);
