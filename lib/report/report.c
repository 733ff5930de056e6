#include "report/report.h"

#include "report/folded.h"
#include "report/sheet.h"
#include "report/totals.h"
#include "report/trees.h"

#include <inttypes.h>

/* Where perf's colours change. */
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

struct report {
	struct pd_sheet sheet;
	struct pd_trees *trees;
	uint64_t whole; /* of the event being written */
};

static void report_release(struct report *report)
{
	pd_sheet_release(&report->sheet);
	pd_trees_cleanup(&report->trees);
}

static const char *figure_names(const struct pd_hist *hist, enum pd_report_format format)
{
	if (format == PD_AS_TABLE)
		return hist->with_children ? "Children\tSelf\tSamples" : "Overhead\tSamples";
	return hist->with_children ? "overhead\tsamples\tperiod\tchildren_overhead\tchildren_period"
				   : "overhead\tsamples\tperiod";
}

static enum pd_colour put_figures(void *context, uint32_t row, struct pd_buf *out)
{
	const struct report *report = context;
	const struct pd_hist *hist = report->sheet.hist;
	struct pd_tally self = hist->self.items[row], weight = pd_hist_weight(hist, row);
	double own_share = pd_percent(self.period, report->whole);
	double share = pd_percent(weight.period, report->whole);

	if (report->sheet.format == PD_AS_TABLE) {
		if (hist->with_children)
			pd_putf(out, "%.2f%%\t", share);
		pd_putf(out, "%.2f%%\t%" PRIu64, own_share, self.samples);
	} else {
		pd_putf(out, "%.2f\t%" PRIu64 "\t%" PRIu64, own_share, self.samples, self.period);
		if (hist->with_children)
			pd_putf(out, "\t%.2f\t%" PRIu64, share, weight.period);
	}
	return share >= HOT_PERCENT ? PD_RED : share >= WARM_PERCENT ? PD_GREEN : PD_PLAIN;
}

static void put_tree(void *context, uint32_t row)
{
	struct report *report = context;

	pd_trees_put(report->trees, row, &report->sheet.output->buf, report->sheet.terminal);
}

static void put_heading(const struct report *report, const struct pd_view *view, pd_name name)
{
	const struct pd_event_total *event = pd_hist_event(report->sheet.hist, name);
	struct pd_text text = pd_name_field(report->sheet.hist->keys->names, name);
	struct pd_buf *out = &report->sheet.output->buf;

	pd_putf(out,
		"# Samples: %" PRIu64 " of event '%.*s'\n# Total period: ", event->counted.samples,
		PD_TEXT_ARGS(text));
	pd_put_period(out, text, event->counted.period);
	pd_put_char(out, '\n');
	if (event->dropped.samples)
		pd_putf(out, "# Filtered out: %" PRIu64 " samples, %.2f%% of the period (%s)\n",
			event->dropped.samples,
			pd_percent(event->dropped.period,
				   event->dropped.period + event->counted.period),
			view->is_absolute ? "shares are of all" : "shares are of the rest");
	if (report->trees)
		pd_trees_put_heading(report->trees, out);
}

static bool write_sheet(const struct pd_hist *hist, const struct pd_view *view,
			const struct pd_ranking *ranking, struct pd_output *output)
{
	PD_LOCAL(report) report = {
		.sheet = { .output = output,
			   .format = view->format,
			   .hist = hist,
			   .figure_names = figure_names(hist, view->format),
			   .put_figures = put_figures,
			   .put_below = hist->with_traces ? put_tree : NULL,
			   .context = &report },
		.trees = hist->with_traces ? pd_trees_new(hist, view, ranking) : NULL,
	};

	pd_sheet_start(&report.sheet);
	PD_EACH (section, ranking->sections) {
		report.whole = pd_view_whole(view, hist, section->event);
		if (view->format == PD_AS_TABLE) {
			pd_put_repeated(&output->buf, '\n', section > ranking->sections.items);
			put_heading(&report, view, section->event);
		}
		if (!pd_sheet_put(&report.sheet, section))
			return false;
	}
	return true;
}

bool pd_write_report(const struct pd_hist *hist, const struct pd_view *view,
		     struct pd_output *output)
{
	PD_LOCAL(pd_ranking) ranking = pd_rank_by_keys(hist, view->format == PD_AS_FOLDED);

	PD_EACH (rank, ranking.ranks)
		rank->weight = pd_hist_weight(hist, rank->row).period;
	PD_EACH (section, ranking.sections)
		pd_view_arrange(view, section, pd_view_whole(view, hist, section->event));
	if (view->format == PD_AS_FOLDED)
		return pd_write_folded(hist, &ranking, NULL, output);
	if (view->format == PD_AS_LINES)
		return pd_write_totals(hist, &ranking, output);
	return write_sheet(hist, view, &ranking, output);
}
