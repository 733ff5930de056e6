/*
 * transcription: what the transcriber does with one record from a ring buffer. It notes what the
 * record says, and copies it into the slice, rewrites it or leaves it out.
 */
#pragma once

#include "format/perfdata/sideband.h"
#include "record/transcriber.h"

/* `latest_time` must be the record's. */
void pd_transcribe(struct pd_transcriber *transcriber, struct pd_text record,
		   enum pd_ring_kind kind);
/* Counts records that the kernel lost, and notes them in the slice. */
void pd_transcribe_loss(struct pd_transcriber *transcriber, enum pd_ring_kind kind,
			struct pd_stamp stamp, uint64_t count);
