/*
 * plain_extras: tells, without splitting them, that the fields at the end of a line need no
 * parsing.
 */
#pragma once

#include "base/text.h"

/*
 * The length of the text's first line if all its fields are name=value, and none may be one that a
 * member of the sample stands for. Otherwise 0. The text has slack.
 */
size_t pd_plain_extras_length(struct pd_text text);
/* The same, using only the architecture's baseline instructions. */
size_t pd_plain_extras_length_portably(struct pd_text text);
/* Whether a line that ends in these fields would give them back as extras. They have slack. */
bool pd_are_extras(struct pd_text fields);
