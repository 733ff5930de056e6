/*
 * writer: samples in the text of `perf script -F comm,pid,tid,cpu,time,period,event,ip,sym,dso`.
 *
 * It is written for the tools that import that text, and departs from perf only where they would
 * drop a sample or a frame.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_script_writer_new(const struct pd_writing *writing);
