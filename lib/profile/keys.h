/*
 * keys: what rows are told apart by, and a sample's values for them.
 *
 * Every value is a name, numbers too, so a row is a run of names: its event, then one for each key
 * in turn, the stack key having one for each frame. The caller owns the keys, which borrow the
 * names and the diag.
 */
#pragma once

#include "model/choice.h"
#include "model/record.h"

enum {
	PD_MAX_KEYS = 64
};

enum pd_key_kind {
	PD_KEY_COMM,
	PD_KEY_DSO,
	PD_KEY_PATH,
	PD_KEY_SYMBOL,
	PD_KEY_MODE,
	PD_KEY_IP,
	PD_KEY_SRCLINE,
	PD_KEY_SRCFILE,
	PD_KEY_PID,
	PD_KEY_TID,
	PD_KEY_CPU,
	PD_KEY_TIME,
	PD_KEY_STACK,
	PD_KEY_PARENT,
	PD_KEY_FIELD, /* any name=value field */
};

/* Sets of kinds. Those of a place differ from frame to frame of a stack. */
enum {
	PD_KEYS_OF_NAMES = 1 << PD_KEY_DSO | 1 << PD_KEY_PATH | 1 << PD_KEY_SYMBOL,
	PD_KEYS_OF_SOURCE = 1 << PD_KEY_SRCLINE | 1 << PD_KEY_SRCFILE,
	PD_KEYS_OF_PLACE = PD_KEYS_OF_NAMES | PD_KEYS_OF_SOURCE | 1 << PD_KEY_MODE | 1 << PD_KEY_IP,
};

struct pd_key {
	enum pd_key_kind kind;
	pd_name name;
	bool is_implied;      /* the user did not ask for it */
	bool was_found_bare;  /* a field: some sample had it without "f." */
	struct pd_map values; /* the name for each number, path or source line */
};

struct pd_key_options {
	struct pd_arguments sort, parents;
	const char *implied;   /* the keys if `sort` has none */
	uint64_t time_quantum; /* in nanoseconds; 0 for the default */
	bool with_stack;       /* as the last key, if it is not named */
};

struct pd_keys {
	PD_VEC(struct pd_key) list;
	unsigned kinds;  /* a set */
	size_t stack_at; /* the stack key's index, or SIZE_MAX */
	struct pd_choice *parents;
	uint64_t time_quantum;
	struct pd_names *names;
	struct pd_diag *diag;
};

/* A row, or a part of one. Borrowed. */
struct pd_run {
	const pd_name *names;
	size_t count;
};

struct pd_run_buffer {
	PD_VEC(pd_name) names;
};

bool pd_keys_new(struct pd_keys **made, const struct pd_key_options *options,
		 struct pd_names *names, struct pd_diag *diag);
void pd_keys_free(struct pd_keys *keys);
PD_DEFINE_AUTO(pd_keys)

/* A set of enum pd_needs. */
unsigned pd_keys_needs(const struct pd_keys *keys);
/* As a table heads its column. */
struct pd_text pd_key_title(const struct pd_keys *keys, const struct pd_key *key);
/* Says that `lacking` of `samples` have no value for the key. */
void pd_key_say_lacking(const struct pd_keys *keys, const struct pd_key *key, uint64_t lacking,
			uint64_t samples);

/* A row's value for one key. PD_NONE if the samples had none. */
static inline struct pd_run pd_key_value(const struct pd_keys *keys, struct pd_run row, size_t key)
{
	size_t depth = row.count - keys->list.count;

	if (key > keys->stack_at)
		return (struct pd_run){ row.names + key + depth, 1 };
	return (struct pd_run){ row.names + key + 1, key == keys->stack_at ? depth : 1 };
}

/* Escaped and joined by ';'. */
void pd_put_stack(struct pd_buf *out, const struct pd_names *names, struct pd_run stack);
