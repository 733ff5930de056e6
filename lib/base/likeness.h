/*
 * likeness: how close a mistyped name is to a real one.
 */
#pragma once

#include "base/text.h"

/* The number of letters to add, drop, change or swap, ignoring case. Only the first 64 count. */
size_t pd_edit_distance(struct pd_text a, struct pd_text b);
