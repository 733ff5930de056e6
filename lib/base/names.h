/*
 * names: interns every comm, path, symbol and event name as a small integer, a pd_name.
 *
 * Equal texts have equal numbers, and the numbers are dense. So a stage compares names with == and
 * keeps facts about them in a vector. One table serves one pipeline on one thread. It owns the
 * texts, which end in a NUL and have slack (see alloc.h).
 *
 * A name normally lasts as long as the table. But each short-lived process may add a path and a
 * comm, so a pipeline can allow those to be temporary, or "passing". A passing name that is not
 * renewed for three sweeps is freed, and its number is reused.
 */
#pragma once

#include "base/keyset.h"

typedef uint32_t pd_name;

enum {
	PD_NONE,    /* the empty text; written "-" */
	PD_UNKNOWN, /* [unknown] */
	PD_KERNEL,  /* [kernel.kallsyms] */
};

struct pd_spelling {
	struct pd_text field, item;
};

struct pd_names {
	struct pd_keyset texts;
	PD_VEC(struct pd_spelling) spellings;

	bool may_pass;
	uint32_t sweeps, spared;
	PD_VEC(uint8_t) sweeps_left; /* by name; 0 or absent if it is permanent */
	PD_VEC(char *) own_texts;    /* by name, of those that were ever passing */
	PD_VEC(pd_name) unused;
};

struct pd_names *pd_names_new(void);
void pd_names_free(struct pd_names *names);
PD_DEFINE_AUTO(pd_names)

pd_name pd_intern(struct pd_names *names, struct pd_text text);
/* From the text of a field or stack item: "-" is PD_NONE, and escapes are undone. */
pd_name pd_intern_escaped(struct pd_names *names, struct pd_text escaped);

/* Like pd_intern, but a new name may be a passing one. A later pd_intern makes it permanent. */
pd_name pd_intern_passing(struct pd_names *names, struct pd_text text);
void pd_name_renew(struct pd_names *names, pd_name name);
void pd_names_sweep(struct pd_names *names);

static inline bool pd_name_is_passing(const struct pd_names *names, pd_name name)
{
	return PD_UNLIKELY(name < names->sweeps_left.count) && names->sweeps_left.items[name];
}

static inline pd_name pd_name_keep(struct pd_names *names, pd_name name)
{
	if (pd_name_is_passing(names, name))
		names->sweeps_left.items[name] = 0;
	return name;
}

/* Whether facts that were remembered by number since `*heeded` was last set must be dropped. */
static inline bool pd_names_were_swept(const struct pd_names *names, uint32_t *heeded)
{
	if (PD_LIKELY(*heeded == names->sweeps))
		return false;
	*heeded = names->sweeps;
	return names->sweeps_left.count;
}

static inline pd_name pd_or_unknown(pd_name name)
{
	return name ? name : PD_UNKNOWN;
}

/* As recorded. */
static inline struct pd_text pd_name_text(const struct pd_names *names, pd_name name)
{
	return names->texts.keys.items[name];
}

/* Escaped for a field, a table or a message. */
static inline struct pd_text pd_name_field(const struct pd_names *names, pd_name name)
{
	return names->spellings.items[name].field;
}

/* Escaped for an item of a stack. */
static inline struct pd_text pd_name_item(const struct pd_names *names, pd_name name)
{
	return names->spellings.items[name].item;
}
