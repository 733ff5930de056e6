/*
 * carried_fields: stores the name=value fields that a sample's perf.data record cannot hold.
 *
 * A message precedes a sample in PD_UPDATE_FIELDS records, split as in carried.h, and holds for the
 * later samples of its event too. It is flags, a check on the sample and, for each field, how many
 * bytes it shares with the one at its place in the event's last message, then the length and bytes
 * of the rest. A zeroed reader or writer is empty.
 */
#pragma once

#include "base/map.h"
#include "format/perfdata/carried.h"

enum {
	PD_FIELDS_REPLACE = 1 << 0, /* they replace the record's own, instead of following them */
	PD_FIELDS_FULL_STACK = 1 << 1, /* the copied stack was full, though shorter than others */
};

struct pd_carried_fields {
	struct pd_map places; /* in `last`, from 1, by event */
	PD_VEC(struct pd_last_fields) last;
	struct pd_buf message, joined;
	bool is_in_use, is_out_of_step;
};

/*
 * Appends the records, if any, that go before this sample. `event` is any number that identifies
 * its attr.
 */
void pd_carried_fields_put(struct pd_carried_fields *writer, struct pd_buf *out, uint64_t event,
			   const struct pd_record *record, struct pd_text fields, uint64_t flags);

bool pd_carried_fields_take_piece(struct pd_carried_fields *reader, struct pd_cursor value);
/*
 * Gives a sample its fields, which it borrows until the next call, and sets their flags. Returns
 * false if the pending message is malformed or belongs to another sample. All later messages are
 * then ignored.
 */
bool pd_carried_fields_apply(struct pd_carried_fields *reader, uint64_t event,
			     struct pd_record *record, uint64_t *flags);
void pd_carried_fields_release(struct pd_carried_fields *fields);

/* Whether text from a file is valid in a line without further escaping. */
bool pd_are_sound_fields(struct pd_text fields);
