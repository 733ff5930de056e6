/*
 * page_out: lets pages of a mapped file leave memory. They stay readable.
 */
#pragma once

#include "base/task.h"

/* The crew, which may be NULL, helps with a long range. */
void pd_page_out(const char *start, const char *end, struct pd_crew *crew);
