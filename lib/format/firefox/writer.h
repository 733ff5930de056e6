/*
 * writer: a time line for the Firefox Profiler. It holds the whole stream until its end.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_firefox_writer_new(const struct pd_writing *writing);
