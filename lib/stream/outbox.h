/*
 * outbox: a queue of the records that a stage has made from one input record, until it has passed
 * them all on. A zeroed struct is empty.
 */
#pragma once

#include "model/event.h"
#include "model/record.h"

struct pd_outbox {
	PD_VEC(struct pd_record) records;
	size_t given;
};

/* NULL once all have been given. */
static inline struct pd_record *pd_outbox_next(struct pd_outbox *outbox)
{
	if (outbox->given < outbox->records.count)
		return &outbox->records.items[outbox->given++];
	outbox->given = outbox->records.count = 0;
	return NULL;
}

/* The copy is borrowed until the next is added. */
static inline struct pd_record *pd_outbox_add(struct pd_outbox *outbox, struct pd_record record)
{
	PD_PUSH(outbox->records, record);
	return &outbox->records.items[outbox->records.count - 1];
}

/* Declares an event whose periods are nanoseconds. */
static inline struct pd_record *pd_outbox_declare(struct pd_outbox *outbox, pd_name event)
{
	struct pd_record *record = pd_outbox_add(outbox, pd_record_of(PD_EVENT));

	record->event.name = event;
	record->event.details = PD_TEXT(PD_EVENT_UNIT "=" PD_UNIT_NANOSECONDS);
	return record;
}
