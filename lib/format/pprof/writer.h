/*
 * writer: a profile as the gzipped protocol buffer that pprof's profile.proto defines.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_pprof_writer_new(const struct pd_writing *writing);
