/*
 * pairing_key: the fields of --by, in which a beginning and its end must agree.
 */
#pragma once

#include "model/choice.h"
#include "model/field.h"

struct pd_pairing_key {
	PD_VEC(struct pd_field) fields[2]; /* of beginnings, and of ends */
	unsigned needs;
	uint64_t seed;
	bool was_asked[2];
	struct pd_buf spelling;
};

/* With no arguments, it is the thread. */
bool pd_pairing_key_init(struct pd_pairing_key *key, const struct pd_arguments *by,
			 struct pd_names *names, struct pd_diag *diag);
/* A hash of the sample's values. 0 if it lacks one. */
uint64_t pd_pairing_key_of(struct pd_pairing_key *key, const struct pd_record *record, bool is_end);
void pd_pairing_key_say_absent(const struct pd_pairing_key *key, struct pd_diag *diag);
void pd_pairing_key_release(struct pd_pairing_key *key);
