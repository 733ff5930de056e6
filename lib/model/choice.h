/*
 * choice: the values that a selecting option lists, and whether a name or a number matches.
 *
 * Each distinct value is tested only once. The caller owns the choice, which borrows the names, the
 * diag and the option's name.
 */
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "base/names.h"

#include <regex.h>

enum pd_choice_kind {
	PD_CHOOSE_NAMES,
	PD_CHOOSE_COMMS,  /* like names, but may start or end in spaces */
	PD_CHOOSE_FILES,  /* by path or short name */
	PD_CHOOSE_EVENTS, /* with or without modifiers or a subsystem, and by glob */
	PD_CHOOSE_NUMBERS,
	PD_CHOOSE_MODES,
};

enum pd_verdict {
	PD_NOT_JUDGED,
	PD_REFUSED,
	PD_CHOSEN,
};

/* An option's arguments, one for each time that it was given. They are borrowed. */
struct pd_arguments {
	PD_VEC(const char *) list;
};

struct pd_choice {
	enum pd_choice_kind kind;
	const char *option;
	bool by_regex;
	struct pd_keyset items;
	PD_VEC(bool) item_matched;
	struct pd_keyset padded; /* items with the blanks that were typed around them */
	PD_VEC(uint32_t) item_of_padded;
	struct pd_text empty_file;  /* the last list file that was empty */
	PD_VEC(regex_t *) patterns; /* one for each item, if `by_regex` */
	PD_VEC(uint32_t) globs;     /* the event items that are globs */
	PD_VEC(struct pd_number_range) ranges;
	PD_VEC(uint8_t) name_verdicts;
	struct pd_map number_verdicts;
	struct pd_names *names;
	struct pd_diag *diag;
};

/*
 * Each argument is a list or, for names with `by_regex`, one pattern; file://PATH stands for that
 * file's lines. An item matches with or without the blanks around it. With no arguments, `*made` is
 * left as it is.
 */
bool pd_choice_new(struct pd_choice **made, enum pd_choice_kind kind, const char *option,
		   const struct pd_arguments *arguments, bool by_regex, struct pd_names *names,
		   struct pd_diag *diag);
void pd_choice_free(struct pd_choice *choice);
PD_DEFINE_AUTO(pd_choice)

enum pd_verdict pd_choice_judge_name(struct pd_choice *choice, pd_name name);

static inline bool pd_choice_has_name(struct pd_choice *choice, pd_name name)
{
	enum pd_verdict verdict = *PD_SLOT(choice->name_verdicts, name);

	return (verdict ? verdict : pd_choice_judge_name(choice, name)) == PD_CHOSEN;
}

/* This changes nothing. */
static inline enum pd_verdict pd_choice_recall_verdict(const struct pd_choice *choice, pd_name name)
{
	return name < choice->name_verdicts.count ? choice->name_verdicts.items[name]
						  : PD_NOT_JUDGED;
}

bool pd_choice_has_number(struct pd_choice *choice, int32_t number);

/*
 * What is needed to compute the events that it names exactly: a set of enum pd_needs. `choice` may
 * be NULL.
 */
unsigned pd_choice_needs(const struct pd_choice *choice);

/* Reports the items that have matched nothing so far. Returns whether there are any. */
bool pd_choice_say_unmatched(const struct pd_choice *choice, enum pd_level level);
