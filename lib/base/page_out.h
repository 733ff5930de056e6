/*
 * page_out: lets pages of a mapped file leave memory, and brings them in. They are always readable.
 */
#pragma once

#include "base/task.h"
#include "base/text.h"

/* The crew, which may be NULL, helps with a long range. */
void pd_page_out(const char *start, const char *end, struct pd_crew *crew);
/* A CPU ignores a prefetch from a page that is not in yet. */
void pd_page_in(struct pd_text bytes);
