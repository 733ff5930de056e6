#include "view/view.h"

static const char format_names[PD_REPORT_FORMATS][8] = {
	[PD_AS_TABLE] = "table",   [PD_AS_TSV] = "tsv",     [PD_AS_JSON] = "json",
	[PD_AS_FOLDED] = "folded", [PD_AS_LINES] = "lines",
};

enum pd_report_format pd_report_format_of(const char *name)
{
	enum pd_report_format format = 0;

	while (format < PD_REPORT_FORMATS && strcmp(name, format_names[format]) != 0)
		format++;
	return format;
}

bool pd_view_prepare(const struct pd_view *view, struct pd_profile_options *options,
		     struct pd_diag *diag)
{
	const char *format = format_names[view->format];
	const char *remedy = view->format == PD_AS_FOLDED ? "" : "; -s stack keeps whole stacks";

	if (options->weight && strcmp(options->weight, "period") != 0 && view->is_absolute)
		return pd_fail_usage(
			diag, "--percentage absolute cannot be used with --weight, since only the "
			      "period of what was filtered out is known");
	options->keys.with_stack = options->joins_twins = view->format == PD_AS_FOLDED;
	options->keys.with_frame_files = view->format == PD_AS_LINES;
	if (options->with_traces && view->format != PD_AS_TABLE) {
		pd_say(diag, PD_WARNING, "-g does nothing with --format %s%s", format, remedy);
		options->with_traces = false;
	}
	if (options->with_spreads && view->format >= PD_AS_FOLDED) {
		pd_say(diag, PD_WARNING, "--stats does nothing with --format %s%s", format,
		       view->format == PD_AS_LINES ? "; -s period keeps what it needs" : "");
		options->with_spreads = false;
	}
	if (options->with_children && view->format >= PD_AS_FOLDED) {
		pd_say(diag, PD_WARNING, "--children does nothing with --format %s%s", format,
		       remedy);
		options->with_children = false;
	}
	options->traces_start_at_leaf =
		view->tree_order ? view->tree_order == PD_CALLEES_FIRST : !options->with_children;
	return true;
}

enum pd_key_order pd_view_key_order(const struct pd_view *view)
{
	return view->format == PD_AS_FOLDED ? PD_BY_FOLDED
	       : view->is_in_key_order      ? PD_BY_VALUE
					    : PD_BY_BYTES;
}

uint64_t pd_view_whole(const struct pd_view *view, const struct pd_profile *profile, pd_name event)
{
	const struct pd_event_total *total = pd_profile_event(profile, event);

	return total->counted.period + (view->is_absolute ? total->dropped.period : 0);
}

void pd_view_arrange(const struct pd_view *view, struct pd_event_rows *section, uint64_t whole)
{
	bool is_in_key_order = pd_view_key_order(view) != PD_BY_BYTES;

	if (is_in_key_order && !view->top && !view->has_percent_limit)
		return;
	pd_event_rows_sort_by_weight(section);
	if (view->top && view->top < section->count)
		section->count = view->top;
	while (section->count &&
	       pd_percent(section->ranks[section->count - 1].weight, whole) < view->percent_limit)
		section->count--;
	if (is_in_key_order)
		pd_event_rows_sort_by_keys(section);
}
