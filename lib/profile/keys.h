/*
 * keys: the sort keys that distinguish rows, and a sample's values for them.
 *
 * Every value is interned as a name, even a number. So a row is a sequence ("run") of names: its
 * event, then one for each key, except that the stack key has one for each frame. The caller owns
 * the keys, which borrow the names and the diag.
 */
#pragma once

#include "model/choice.h"
#include "model/field.h"
#include "model/lane.h"

enum {
	PD_MAX_KEYS = 64
};

/* Most keys are a field's value as it is. */
enum pd_key_kind {
	PD_KEY_FIELD,
	PD_KEY_TIME, /* rounded to a quantum */
	PD_KEY_DATE, /* likewise */
	PD_KEY_STACK,
	PD_KEY_PARENT,
	PD_KEY_COUNT, /* a tracepoint's field, not the number of samples in a line */
	PD_KEY_LOG2,  /* the power of two at or below another field's value */
};

struct pd_key {
	enum pd_key_kind kind;
	struct pd_field field;
	struct pd_field measured; /* the FIELD of log2(FIELD) */
	uint64_t unmeasured;      /* samples in which that is not a number */
	bool is_implied;          /* the user did not ask for it */
	struct pd_map values;     /* the name for each number */
};

/* For a view that tells frames apart by more than their symbols. */
struct pd_frame_numbering {
	/*
	 * Writes the stack key's value, of 1 to the stack's depth plus 4 numbers. Returns its end.
	 */
	uint32_t *(*write)(void *context, const struct pd_record *record, uint32_t *out);
	/* The same for a lane: it changes nothing, and returns NULL if it would have to. */
	uint32_t *(*recall)(void *context, const struct pd_record *record, uint32_t *out);
	/* As in struct pd_lane. `recall` is then given the numbers. */
	struct pd_frame_number (*number_frame)(void *context, const struct pd_record *record,
					       const struct pd_frame *frame, bool is_caller);
	void *context;
};

struct pd_key_options {
	struct pd_arguments sort, parents;
	const char *implied;   /* the keys if `sort` has none */
	uint64_t time_quantum; /* in nanoseconds; 0 for the default */
	bool with_stack;       /* as the last key, if it is not named */
	bool with_frame_files; /* see `frame_files` */
	struct pd_frame_numbering numbering;
};

struct pd_keys {
	PD_VEC(struct pd_key) list;
	unsigned traits; /* the union of their fields' traits */
	size_t stack_at; /* the stack key's index, or SIZE_MAX */
	struct pd_frame_numbering numbering;
	/* If not NULL, each symbol in the stack is followed by its frame's value for this key. */
	struct pd_key *frame_files;
	struct pd_choice *parents;
	uint64_t time_quantum, date_quantum;
	struct pd_buf spelling;       /* scratch */
	pd_name recently_spelled[64]; /* by a few bytes of the spelling */
	struct pd_names *names;
	struct pd_diag *diag;
	bool has_gaps; /* some sample had no value for some key */
	bool is_frozen, is_stumped;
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

/*
 * Makes a copy for a lane, which pd_row_of_sample only reads. Where that would need a new name, it
 * sets `is_stumped`. The copy must start zeroed; free only the items of its `list`.
 */
bool pd_keys_can_freeze(const struct pd_keys *keys);
void pd_keys_freeze(struct pd_keys *copy, const struct pd_keys *keys);

/* A set of enum pd_needs. */
unsigned pd_keys_needs(const struct pd_keys *keys);
/* NULL if there is none of that name. */
const struct pd_key *pd_key_named(const struct pd_keys *keys, const char *name);
/* The heading of the key's column in a table. */
struct pd_text pd_key_title(const struct pd_keys *keys, const struct pd_key *key);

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

/* Appends to what `row` holds. */
void pd_row_of_sample(struct pd_keys *keys, pd_name event, const struct pd_record *record,
		      struct pd_run_buffer *row);
/*
 * Turns a sample's row, which must have no stack key, into the row of one of its frames. If `frame`
 * is NULL, it leaves only what the rows of all its frames have in common.
 */
void pd_row_of_frame(struct pd_keys *keys, const struct pd_record *record,
		     const struct pd_frame *frame, struct pd_run_buffer *row);
