/*
 * features: parses the body of a perf.data feature, or a build-id entry, into a recording.
 */
#pragma once

#include "format/perfdata/recording.h"

/* The body is copied. Only the first of each feature counts. `offset` is for messages. */
void pd_take_feature(struct pd_recording *recording, uint64_t bit, struct pd_text body,
		     uint64_t offset);
/* A whole entry or record 67, header included. Gives its path, or PD_NONE if malformed. */
pd_name pd_take_build_id(struct pd_recording *recording, struct pd_text entry);

/* The feature that holds one text and is shown under this #info key, or 0. */
unsigned pd_text_feature_of(struct pd_text key);
