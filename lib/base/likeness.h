/*
 * likeness: how near a mistyped name is to a real one.
 */
#pragma once

#include "base/text.h"

/* The letters to add, drop, change or swap, whatever their case. Only the first 64 count. */
size_t pd_edit_distance(struct pd_text a, struct pd_text b);
