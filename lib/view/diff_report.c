#include "view/view.h"

#include "base/escape.h"
#include "view/table.h"

#include <inttypes.h>
#include <math.h>

#define TABLE_FIGURES "Change\tRelative\tBefore\tAfter\tShift\tNote"
#define FIGURES                                                                                    \
	"before_overhead\tafter_overhead\toverhead_change\tbefore_samples\tafter_samples\t"        \
	"before_period\tafter_period\tperiod_change\trelative_change\tnoise"

struct writing {
	const struct pd_diff *diff;
	bool is_table;
	pd_name event;
};

static const char *sign_of(struct pd_change change, bool with_plus)
{
	if (change.after.period < change.before.period)
		return "-";
	return with_plus && change.after.period > change.before.period ? "+" : "";
}

/* Never "-0.00". */
static double tidied(double percent)
{
	return fabs(percent) < 0.005 ? 0 : percent;
}

static double relative_change(struct pd_change change)
{
	double size = pd_percent(pd_change_size(change), change.before.period);

	return tidied(change.after.period < change.before.period ? -size : size);
}

static void put_table_change(struct pd_buf *out, struct pd_change change, const char *separator)
{
	pd_putf(out, "%s%" PRIu64 "%s", sign_of(change, true), pd_change_size(change), separator);
	if (change.after.period && !change.before.period)
		pd_put_string(out, "new");
	else
		pd_putf(out, "%+.2f%%", relative_change(change));
}

static void put_exact_change(struct pd_buf *out, struct pd_change change)
{
	pd_putf(out, "%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s%" PRIu64 "\t",
		change.before.samples, change.after.samples, change.before.period,
		change.after.period, sign_of(change, false), pd_change_size(change));
	if (change.before.period)
		pd_putf(out, "%.2f", relative_change(change));
	else
		pd_put_char(out, '-');
}

static enum pd_colour put_figures(void *context, uint32_t row, struct pd_buf *out)
{
	const struct writing *writing = context;
	struct pd_change change = pd_diff_row(writing->diff, row);
	struct pd_change total = pd_diff_total(writing->diff, writing->event);
	double before = pd_percent(change.before.period, total.before.period);
	double after = pd_percent(change.after.period, total.after.period);
	bool is_noise = pd_diff_is_noise(writing->diff, writing->event, change);

	if (writing->is_table) {
		put_table_change(out, change, "\t");
		pd_putf(out, "\t%.2f%%\t%.2f%%\t%+.2f\t%s", before, after, tidied(after - before),
			is_noise ? "noise" : "");
	} else {
		pd_putf(out, "%.2f\t%.2f\t%.2f\t", before, after, tidied(after - before));
		put_exact_change(out, change);
		pd_put_string(out, is_noise ? "\ttrue" : "\tfalse");
	}
	return is_noise                                     ? PD_NO_COLOUR
	       : change.after.period > change.before.period ? PD_RED
							    : PD_GREEN;
}

static void put_side(struct pd_buf *out, const char *label, const struct pd_profile *side,
		     pd_name event)
{
	struct pd_tally total = pd_profile_event(side, event)->counted;
	struct pd_text text = pd_name_field(side->keys->names, event);

	pd_putf(out, "# %s %" PRIu64 " samples of event '%.*s', %s ", label, total.samples,
		PD_TEXT_ARGS(text), pd_profile_measure(side, event));
	pd_put_period(out, pd_profile_unit(side, event), total.period);
	pd_put_string(out, ", in ");
	pd_put_escaped(out, pd_text_of(side->input_name), PD_ESCAPE_FIELD);
	pd_put_char(out, '\n');
}

static void put_heading(struct pd_buf *out, const struct pd_diff *diff, pd_name event)
{
	struct pd_change total = pd_diff_total(diff, event);

	put_side(out, "Before:", diff->before, event);
	put_side(out, "After: ", diff->after, pd_map_get(&diff->partners, event));
	pd_put_string(out, "# Change: ");
	put_table_change(out, total, ", ");
	pd_put_string(out, pd_diff_is_noise(diff, event, total) ? ", within noise\n" : "\n");
}

static bool write_table(const struct pd_diff *diff, enum pd_report_format format,
			struct pd_output *output)
{
	struct writing writing = { diff, format == PD_AS_TABLE, PD_NONE };
	PD_LOCAL(pd_table) table = { .output = output,
				     .format = format,
				     .profile = diff->before,
				     .figure_names = writing.is_table ? TABLE_FIGURES : FIGURES,
				     .put_figures = put_figures,
				     .context = &writing };

	pd_table_start(&table);
	PD_EACH (section, diff->ranking.sections) {
		writing.event = section->event;
		if (writing.is_table) {
			pd_put_repeated(&output->buf, '\n', section > diff->ranking.sections.items);
			put_heading(&output->buf, diff, section->event);
		}
		if (!pd_table_put(&table, section))
			return false;
	}
	return true;
}

bool pd_write_diff(struct pd_diff *diff, const struct pd_view *view, struct pd_output *output)
{
	if (pd_has_unknown_key(diff->before) && pd_has_unknown_key(diff->after))
		return true;
	PD_EACH (rank, diff->ranking.ranks)
		rank->weight = pd_change_size(pd_diff_row(diff, rank->row));
	PD_EACH (section, diff->ranking.sections) {
		struct pd_change total = pd_diff_total(diff, section->event);

		pd_view_arrange(view, section,
				total.before.period ? total.before.period : total.after.period);
	}
	if (view->format == PD_AS_FOLDED)
		return pd_write_folded(diff->before, &diff->ranking, diff->after_weights.items,
				       output);
	return write_table(diff, view->format, output);
}
