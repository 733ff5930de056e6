#include "profile/weight.h"

#include <inttypes.h>
#include <math.h>

bool pd_weight_new(struct pd_weight **made, const char *name, struct pd_names *names,
		   struct pd_diag *diag)
{
	if (!name || !strcmp(name, "period"))
		return true;
	bool is_latency = !strcmp(name, PD_LATENCY);
	struct pd_field field =
		pd_field_named(pd_text_of(is_latency ? "parallelism" : name), names);

	if (!pd_is_field_name(pd_text_of(name)))
		return pd_fail_usage(diag, "--weight: '%s' is not a field's name", name);
	if (!field.looks_in_input && field.builtin->type != PD_TYPE_NUMBER)
		return pd_fail_usage(diag, "--weight: the field '%s' is not a number", name);
	*made = PD_NEW(pd_weight);
	(*made)->field = field;
	(*made)->name = is_latency ? pd_intern(names, PD_TEXT(PD_LATENCY)) : field.name;
	(*made)->is_latency = is_latency;
	return true;
}

void pd_weight_free(struct pd_weight *weight)
{
	pd_field_release(&weight->field);
	pd_map_release(&weight->remainders);
	free(weight);
}

/* What is left over goes to a later sample, so that periods of 1 add up too. */
static uint64_t divide_period(struct pd_weight *weight, const struct pd_sample *sample,
			      uint32_t divisor)
{
	uint64_t key = (uint64_t)sample->event << 32 | divisor;
	uint64_t rest = pd_map_get(&weight->remainders, key) + sample->period % divisor;

	pd_map_set(&weight->remainders, key, rest % divisor);
	return sample->period / divisor + rest / divisor;
}

bool pd_weigh(struct pd_weight *weight, const struct pd_record *record, uint64_t *sum)
{
	uint64_t count = record->sample.count;
	struct pd_value value = { PD_HOLDS_UNSIGNED, .number = 1 };
	pd_number each;

	/* Each sample counts 1, unless the count is a tracepoint's. */
	if (pd_field_is(&weight->field, "count"))
		pd_field_find_in_input(&weight->field, record, &value);
	else
		value = pd_field_value(&weight->field, record);
	if (value.holding == PD_HOLDS_NOTHING) {
		weight->lacking += count;
		return false;
	}
	if (weight->is_latency) {
		if (!pd_value_number(value, &each) || !(each >= 1 && each <= UINT32_MAX)) {
			weight->lacking += count;
			return false;
		}
		*sum = divide_period(weight, &record->sample, (uint32_t)each);
		weight->weighed += count;
		return true;
	}
	if (!pd_value_number(value, &each) || each < 0 || rintl(each) > UINT64_MAX ||
	    __builtin_mul_overflow((uint64_t)rintl(each), count, sum)) {
		weight->unfit += count;
		return false;
	}
	weight->rounded += rintl(each) != each ? count : 0;
	weight->weighed += count;
	return true;
}

void pd_weight_finish(const struct pd_weight *weight, struct pd_diag *diag)
{
	const char *name = pd_name_text(weight->field.memory.names, weight->field.name).bytes;
	uint64_t all = weight->weighed + weight->lacking + weight->unfit;

	if (weight->lacking && weight->lacking == all)
		pd_field_say_absent(&weight->field, weight->is_latency ? "latency" : "--weight",
				    PD_LOSS, diag);
	else if (weight->lacking && weight->is_latency)
		pd_say(diag, PD_LOSS,
		       "latency: %" PRIu64 " of %" PRIu64
		       " samples have no %s, and were left out; %s",
		       weight->lacking, all, name, weight->field.builtin->remedy);
	else if (weight->lacking)
		pd_say(diag, PD_WARNING,
		       "--weight: %" PRIu64 " of %" PRIu64 " samples have no %s, and were left out",
		       weight->lacking, all, name);
	if (weight->unfit)
		pd_say(diag, PD_LOSS,
		       "--weight: in %" PRIu64 " of %" PRIu64
		       " samples %s is not a number from 0 to 2^64, "
		       "and they were left out; --where '%s >= 0' leaves them out on purpose",
		       weight->unfit, all, name, name);
	if (weight->rounded)
		pd_say(diag, PD_WARNING,
		       "--weight: in %" PRIu64 " of %" PRIu64
		       " samples %s was rounded to a whole number",
		       weight->rounded, all, name);
}
