#include "stream/losses.h"

#include "base/clock.h"
#include "format/perfdata/recording.h"
#include "model/event.h"

#include <inttypes.h>

/* New kernels add the periods that a clock's timer missed to its losses, under no thread. */
void pd_losses_note(struct pd_losses *losses, const struct pd_record *record,
		    const struct pd_names *names)
{
	struct pd_text event = pd_name_text(names, record->absent.event);
	const struct pd_input *input = record->input;
	pd_name details = record->absent.event < input->event_details.count
				  ? input->event_details.items[record->absent.event]
				  : PD_NONE;

	if (record->tid < 0 && pd_event_unit(event, PD_TEXT("")).length) {
		losses->of_clock += record->absent.samples;
		if (!pd_parse_decimal(pd_event_detail(pd_name_text(names, details), "freq"),
				      &losses->frequency))
			losses->frequency = 0;
	} else if (record->binary && record->binary->bytes.length &&
		   pd_header_of(record->binary->bytes).type == PERF_RECORD_LOST_SAMPLES) {
		losses->by_pmu += record->absent.samples;
	} else {
		losses->in_rings += record->absent.samples;
	}
}

/* With a frequency, a sample's period includes those missed before it, and so shows the cause. */
static void explain_clock(struct pd_losses *losses, const char *input_name, struct pd_diag *diag)
{
	uint64_t period = losses->frequency ? PD_NANOSECONDS / losses->frequency : 0;

	if (!period || !losses->of_clock || losses->taken.period % period ||
	    losses->taken.period / period < losses->taken.samples)
		return;
	uint64_t included = losses->taken.period / period - losses->taken.samples;

	/* A thread's last few have no next sample. */
	if (included >= losses->of_clock - losses->of_clock / 4)
		pd_say(diag, PD_DETAIL,
		       "%s: the timer missed %" PRIu64 " periods, which were added to the "
		       "following samples",
		       input_name, losses->of_clock);
	else if (!included)
		losses->in_rings += losses->of_clock;
	else
		return;
	losses->of_clock = 0;
}

void pd_losses_say(struct pd_losses *losses, const char *input_name, struct pd_diag *diag)
{
	explain_clock(losses, input_name, diag);
	const struct {
		uint64_t count;
		const char *advice;
	} causes[] = {
		{ losses->in_rings, "; record with larger rings (-m) or at a lower rate" },
		{ losses->by_pmu, " in the PMU; record fewer precise events at once" },
		{ losses->of_clock, ", as when its timer cannot keep up; record at a lower rate" },
	};
	double all = (double)losses->taken.samples;

	for (size_t i = 0; i < PD_COUNT(causes); i++)
		all += (double)causes[i].count;
	for (size_t i = 0; i < PD_COUNT(causes); i++)
		if (causes[i].count)
			pd_say(diag, PD_WARNING,
			       "%s: the kernel lost %" PRIu64 " sample%s (%.2f%% of all)%s",
			       input_name, causes[i].count, causes[i].count == 1 ? "" : "s",
			       100 * (double)causes[i].count / all, causes[i].advice);
	*losses = (struct pd_losses){ 0 };
}
