/*
 * feedback: a profile of one build of one file, by ELF address, for a compiler or for BOLT.
 *
 * Those tools do the disassembly and read the DWARF. pd does the part that they get wrong: finding
 * which build ran, and where each process mapped it.
 */
#pragma once

#include "base/output.h"
#include "model/choice.h"
#include "stream/pump.h"

enum pd_feedback_format {
	PD_NO_FEEDBACK,
	PD_FOR_LLVM_PROFGEN,
	PD_FOR_BOLT,
};

struct pd_feedback_options {
	enum pd_feedback_format format;
	const char *dso; /* a path, a short name or a build-id */
	struct pd_arguments events;
};

bool pd_write_feedback(const struct pd_feedback_options *options,
		       const struct pd_stream_options *stream, struct pd_output *output,
		       struct pd_names *names);
