#include "stream/spans/pairing_key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static bool add_list(struct pd_pairing_key *key, struct pd_text list, struct pd_names *names,
		     struct pd_diag *diag)
{
	for (struct pd_text item; pd_text_split(&list, ',', &item);) {
		struct pd_text sides[2] = { item, item };

		pd_text_split(&sides[1], '=', &sides[0]);
		for (size_t side = 0; side < 2; side++) {
			struct pd_text name = pd_without_blanks(sides[sides[1].bytes ? side : 0]);

			if (!pd_is_field_name(name))
				return pd_fail_usage(diag,
						     "--by: '%.*s' is not FIELD or FIELD=FIELD",
						     PD_TEXT_ARGS(item));
			struct pd_field field = pd_field_named(name, names);

			key->needs |= pd_field_needs(&field);
			PD_PUSH(key->fields[side], field);
		}
	}
	return true;
}

bool pd_pairing_key_init(struct pd_pairing_key *key, const struct pd_arguments *by,
			 struct pd_names *names, struct pd_diag *diag)
{
	key->seed = pd_hash_seed();
	PD_EACH (list, by->list)
		if (!add_list(key, pd_text_of(*list), names, diag))
			return false;
	return by->list.count || add_list(key, PD_TEXT("tid"), names, diag);
}

uint64_t pd_pairing_key_of(struct pd_pairing_key *key, const struct pd_record *record, bool is_end)
{
	bool is_whole = true;

	key->was_asked[is_end] = true;
	key->spelling.length = 0;
	PD_EACH (field, key->fields[is_end]) {
		struct pd_value value = pd_field_value(field, record);

		is_whole &= value.holding != PD_HOLDS_NOTHING;
		pd_put_value(&key->spelling, field->memory.names, value);
		pd_put_char(&key->spelling, '\t');
	}
	return is_whole ? XXH3_64bits_withSeed(key->spelling.bytes, key->spelling.length, key->seed)
				  ?: 1
			: 0;
}

void pd_pairing_key_say_absent(const struct pd_pairing_key *key, struct pd_diag *diag)
{
	for (size_t side = 0; side < 2; side++)
		PD_EACH (field, key->fields[side])
			if (key->was_asked[side] && !field->was_found)
				pd_field_say_absent(field,
						    side ? "--by, for --to" : "--by, for --from",
						    PD_LOSS, diag);
}

void pd_pairing_key_release(struct pd_pairing_key *key)
{
	for (size_t side = 0; side < 2; side++) {
		PD_EACH (field, key->fields[side])
			pd_field_release(field);
		free(key->fields[side].items);
	}
	pd_buf_release(&key->spelling);
}
