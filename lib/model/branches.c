#include "model/branches.h"

#include "model/event.h"
#include "model/extras.h"

struct pd_text pd_branches_of(const struct pd_sample *sample)
{
	struct pd_extra extra;

	/* A tracepoint's f.branches is something else. */
	return pd_find_extra(sample->extras, PD_TEXT(PD_BRANCHES), &extra) &&
			       pd_text_is(extra.name, PD_BRANCHES) && extra.value.length &&
			       !pd_text_is(extra.value, "-")
		       ? extra.value
		       : (struct pd_text){ 0 };
}

bool pd_take_branch(struct pd_text *branches, struct pd_branch *branch)
{
	struct pd_text rest = *branches, item, from, to, prediction, cycles;

	if (!pd_text_split(&rest, ',', &item) || !pd_text_split(&item, '/', &from) ||
	    !pd_text_split(&item, '/', &to) || !pd_text_split(&item, '/', &prediction) ||
	    !pd_text_split(&item, '/', &cycles) || !pd_parse_hex(from, &branch->from) ||
	    !pd_parse_hex(to, &branch->to) || !pd_parse_decimal(cycles, &branch->cycles) ||
	    !pd_text_is_among(prediction, PD_TEXT("M,P,-")))
		return false;
	branch->prediction = *prediction.bytes;
	branch->in_transaction = item.length && memchr(item.bytes, 'X', item.length);
	branch->is_abort = item.length && memchr(item.bytes, 'A', item.length);
	*branches = rest;
	return true;
}

void pd_put_branch(struct pd_buf *out, const struct pd_branch *branch)
{
	pd_put_hex(out, branch->from);
	pd_put_char(out, '/');
	pd_put_hex(out, branch->to);
	pd_put_char(out, '/');
	pd_put_char(out, branch->prediction);
	pd_put_char(out, '/');
	pd_put_decimal(out, branch->cycles);
	if (branch->in_transaction)
		pd_put_string(out, branch->is_abort ? "/XA" : "/X");
	else if (branch->is_abort)
		pd_put_string(out, "/A");
}

bool pd_branches_are_open_calls(const struct pd_record *record, const struct pd_names *names)
{
	return pd_event_detail(pd_name_text(names, pd_details_of_event(record)),
			       PD_EVENT_OPEN_CALLS)
		.length;
}

bool pd_branches_are_history(const struct pd_record *record, const struct pd_names *names)
{
	struct pd_text details = pd_name_text(names, pd_details_of_event(record));

	return !pd_branches_are_open_calls(record, names) &&
	       !pd_event_detail(details, PD_EVENT_SOME_BRANCHES).length;
}
