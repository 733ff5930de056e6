/*
 * pairing: the rules for which beginning an end belongs to, and the counts of those left unpaired.
 *
 * Set the first two members and zero the rest.
 */
#pragma once

#include "stream/spans/beginnings.h"
#include "stream/spans/call_names.h"
#include "stream/spans/roles.h"

enum pd_miss {
	PD_NO_END,
	PD_NO_BEGINNING,
	PD_ACROSS_LOSS,
	PD_NO_ROOM,
	PD_UNFIT,
	PD_IN_DOUBT,
	PD_MISSES,
};

struct pd_pairing {
	bool is_by_fields; /* as with --from; otherwise by the calls of each thread */
	struct pd_call_names calls;
	struct pd_beginnings open;
	uint64_t misses[PD_MISSES];
};

/* As in struct pd_beginning. */
struct pd_call {
	pd_name name;
	uint64_t number, stack_pointer;
	bool nests;
};

/* A thread is in one system call at a time, so the kind stands for the name. Never 0. */
static inline uint64_t pd_key_in_thread(int32_t tid, enum pd_call_kind kind, pd_name probe)
{
	return (uint64_t)(uint32_t)tid << 32 | (kind + probe);
}

struct pd_call pd_call_begun_by(struct pd_pairing *pairing, const struct pd_record *record,
				struct pd_call_role role);
void pd_pairing_begin(struct pd_pairing *pairing, const struct pd_record *record, uint64_t key,
		      struct pd_call call);
/* NULL if there is none. It stays among those that are open. */
struct pd_beginning *pd_beginning_of(struct pd_pairing *pairing, const struct pd_record *end,
				     struct pd_call_role role, uint64_t key);
/* NULL if the thread is in none. */
struct pd_beginning *pd_open_system_call(struct pd_pairing *pairing, int32_t tid,
					 enum pd_call_kind kind);
/* `beginning` may be NULL. */
void pd_give_up(struct pd_pairing *pairing, struct pd_beginning *beginning, enum pd_miss why);
void pd_give_up_all(struct pd_pairing *pairing, enum pd_miss why);
/* Call it for each exec, exit and fork. */
void pd_pairing_leave_program(struct pd_pairing *pairing, const struct pd_record *record);
void pd_pairing_say_findings(struct pd_pairing *pairing, struct pd_diag *diag);
void pd_pairing_release(struct pd_pairing *pairing);
