#include "annotate/annotate.h"

#include "annotate/page.h"
#include "model/event.h"
#include "profile/ranking.h"

enum {
	USUAL_TOP = 5
};

struct annotator {
	struct pd_costs costs;
	const struct pd_annotate_options *options;
	struct pd_sources sources;
	struct pd_annotations listings;
	struct pd_keyset said;
	bool is_strict;
	struct pd_output *output;
	struct pd_names *names;
	struct pd_diag *diag;
};

static void annotator_release(struct annotator *annotator)
{
	PD_EACH (listing, annotator->listings)
		pd_annotation_release(listing);
	free(annotator->listings.items);
	pd_keyset_release(&annotator->said);
	pd_sources_release(&annotator->sources);
	pd_costs_release(&annotator->costs);
}

static PD_PRINTF(3) void say_once(struct annotator *annotator, enum pd_level level,
				  const char *format, ...)
{
	char message[sizeof(annotator->diag->failure)];
	size_t known = annotator->said.keys.count;

	PD_PRINT_INTO(message, format);
	if (pd_keyset_add(&annotator->said, message, strlen(message)) == known)
		pd_say(annotator->diag, level, "%s", message);
}

static const char *place_of(const struct annotator *annotator,
			    const struct pd_hit_function *function)
{
	return pd_name_text(annotator->names, function->path ?: function->symbol).bytes;
}

static enum pd_level level_for(const struct annotator *annotator,
			       const struct pd_hit_function *function)
{
	return annotator->is_strict && (!function->image || function->image->trust != PD_CHECKED)
		       ? PD_LOSS
		       : PD_WARNING;
}

static bool has_lines(const struct pd_annotation *listing)
{
	PD_EACH (row, listing->rows)
		if (row->line)
			return true;
	return false;
}

static void say_why_no_lines(struct annotator *annotator, const struct pd_machine_code *code)
{
	const struct pd_hit_function *function = code->function;
	const struct pd_image *image = function->image;
	const char *why = code->why_not;

	if (image && (image->kind == PD_FILE_JIT || image->kind == PD_FILE_MODULE ||
		      image->kind == PD_FILE_KSYMBOL))
		why = "pd reads none for JIT code, kernel modules or BPF programs";
	else if (image && image->kind == PD_FILE_KERNEL && !code->why_not)
		why = "use --vmlinux to give a vmlinux that has DWARF";
	else if (image && function->address_kind == PD_ELF_ADDRESS && image->trust <= PD_UNCHECKED)
		why = "no DWARF covers the function; build it with -g, install its debug package, or use --debuginfod";
	if (why == code->why_not &&
	    !annotator->options->wants_source) /* said of its instructions */
		return;
	say_once(annotator, level_for(annotator, function), "%s: no source lines: %s",
		 place_of(annotator, function), why);
}

static void say_faults_of_sources(struct annotator *annotator, const struct pd_annotation *listing)
{
	const struct pd_source_file *last = NULL;

	PD_EACH (row, listing->rows) {
		if (!row->file || row->file == last)
			continue;
		struct pd_text path = pd_split_srcline(pd_name_text(annotator->names, row->srcline),
						       &(uint32_t){ 0 });

		last = row->file;
		if (!last->path)
			say_once(annotator, PD_WARNING,
				 "%.*s: the source file was not found; give its directory with "
				 "--source-dir",
				 PD_TEXT_ARGS(path));
		else if (last->doubt)
			say_once(annotator, annotator->is_strict ? PD_LOSS : PD_WARNING,
				 "%s: it %s, so it may not be the source that was compiled; give "
				 "the right copy with --source-dir",
				 last->path, last->doubt);
	}
}

/* Whether lines say more than instructions would. The first row is of the function's own file. */
static bool is_worth_showing(const struct pd_annotation *lines, const struct pd_machine_code *code)
{
	const struct pd_source_file *file = lines->rows.count ? lines->rows.items->file : NULL;

	return file && (file->path || !code->bytes.length);
}

static struct pd_annotation list(struct annotator *annotator, struct pd_machine_code *code)
{
	const struct pd_annotate_options *options = annotator->options;
	const struct pd_hit_function *function = code->function;

	if (!options->wants_instructions) {
		struct pd_annotation lines =
			pd_list_lines(&annotator->costs, code, &annotator->sources);

		if (options->wants_source || is_worth_showing(&lines, code))
			return lines;
		lines.rows.count = PD_MIN(lines.rows.count, 1);
		say_faults_of_sources(annotator, &lines);
		pd_annotation_release(&lines);
	}
	if (code->why_not)
		say_once(annotator, level_for(annotator, function), "%s: no instructions: %s",
			 place_of(annotator, function), code->why_not);
	else if (function->image->kind == PD_FILE_KERNEL && !code->from_kcore.length)
		say_once(
			annotator, PD_WARNING,
			"%s: the kernel patches itself as it starts, so a few instructions may not be those that ran",
			place_of(annotator, function));
	return pd_list_instructions(code, options->wants_source ? &annotator->sources : NULL,
				    options->view.format != PD_AS_TABLE, annotator->names);
}

static void add_listing(struct annotator *annotator, struct pd_hit_function *function)
{
	PD_LOCAL(pd_machine_code) code =
		pd_machine_code_of(function, annotator->options->is_intel_syntax);

	pd_costs_sort_sampled(&annotator->costs, function);

	struct pd_annotation listing = list(annotator, &code);

	if (code.bytes.length && !pd_image_is_intact(function->image, PD_USE_NAMES)) {
		pd_annotation_release(&listing);
		return add_listing(annotator, function); /* which now finds no code */
	}
	if (!has_lines(&listing))
		say_why_no_lines(annotator, &code);
	say_faults_of_sources(annotator, &listing);
	if (function->image && function->image->trust == PD_UNCHECKED && !code.why_not)
		say_once(annotator, level_for(annotator, function),
			 "%s: the code shown may not be the build that ran: %s",
			 place_of(annotator, function), function->image->advice);
	PD_PUSH(annotator->listings, listing);
}

struct order {
	const struct pd_names *names;
	pd_name first_event;
};

static int compare_names(const struct order *order, pd_name a, pd_name b)
{
	return pd_text_compare(pd_name_text(order->names, a), pd_name_text(order->names, b));
}

static int compare_functions(const void *left, const void *right, void *context)
{
	const struct pd_hit_function *a = *(struct pd_hit_function *const *)left;
	const struct pd_hit_function *b = *(struct pd_hit_function *const *)right;
	const struct order *order = context;

	if (a->event != b->event)
		return PD_ORDER(b->event == order->first_event, a->event == order->first_event)
			       ?: pd_event_compare(pd_name_field(order->names, a->event),
						   pd_name_field(order->names, b->event));
	return PD_ORDER(b->self.period, a->self.period) ?: compare_names(order, a->symbol, b->symbol)
	       ?: compare_names(order, a->path, b->path)
	       ?: memcmp(a->build_id.bytes, b->build_id.bytes, PD_BUILD_ID_MAX) ?: PD_ORDER(a->start, b->start);
}

static void list_chosen(struct annotator *annotator)
{
	struct pd_costs *costs = &annotator->costs;
	struct order order = { annotator->names, pd_default_event(costs->profile) };
	uint64_t top = annotator->options->view.top
			       ?: costs->symbols ? UINT64_MAX
						 : USUAL_TOP,
		 rank = 0;
	PD_VEC(struct pd_hit_function *) ranked = { 0 };

	PD_EACH (function, costs->functions.all)
		if (function->self.samples || costs->symbols)
			PD_PUSH(ranked, function);
	if (ranked.count)
		qsort_r(ranked.items, ranked.count, sizeof(*ranked.items), compare_functions,
			&order);
	PD_EACH (function, ranked) {
		rank = function > ranked.items && function[-1]->event == function[0]->event
			       ? rank + 1
			       : 0;
		if (rank < top)
			add_listing(annotator, *function);
	}
	free(ranked.items);
}

/* Other commands show names that cannot be listed here, so "no sample" alone would mislead. */
static void say_unmatched(struct annotator *annotator)
{
	if (pd_choice_say_unmatched(annotator->costs.symbols, PD_WARNING))
		pd_say(annotator->diag, PD_WARNING,
		       "--symbols: for an inlined function, give the function that it is "
		       "inlined into (see pd-hist -s inlined,symbol)%s",
		       annotator->costs.with_callers
			       ? ""
			       : "; for one that only calls others, leave out --asm");
}

static bool finish(struct pd_sink *sink)
{
	struct annotator *annotator = (struct annotator *)sink;
	struct pd_costs *costs = &annotator->costs;
	struct pd_profile *profile = costs->profile;

	if (!profile->sink.finish(&profile->sink))
		return false;
	pd_say_findings(profile);
	pd_costs_gather(costs);
	list_chosen(annotator);
	if (costs->symbols && profile->self.count)
		say_unmatched(annotator);
	else if (!annotator->listings.count && profile->self.count)
		pd_say(annotator->diag, PD_WARNING,
		       "no sample is in a known function, so there is nothing to list");
	return (annotator->options->view.format == PD_AS_TABLE ? pd_write_pages
							       : pd_write_listing_rows)(
		&annotator->listings, profile, annotator->options, annotator->output);
}

bool pd_annotate(const struct pd_annotate_options *options, const struct pd_stream_options *stream,
		 struct pd_output *output, struct pd_names *names, struct pd_diag *diag)
{
	struct pd_profile_options counting = options->profile;
	PD_AUTO(pd_profile) profile = NULL;
	PD_AUTO(pd_choice) symbols = NULL;
	PD_LOCAL(annotator) annotator = {
		.options = options,
		.sources = { .folders = &options->source_folders,
			     .symfs = stream->inputs.symbols.symfs },
		.is_strict = stream->inputs.symbols.strict,
		.output = output,
		.names = names,
		.diag = diag,
	};
	struct stat status;

	PD_EACH (folder, options->source_folders.list)
		if (stat(*folder, &status) || !S_ISDIR(status.st_mode))
			return pd_fail(diag, "--source-dir: %s is not a directory", *folder);
	counting.keys.implied = "symbol";
	if (!pd_profile_new(&profile, &counting, names, diag) ||
	    !pd_choice_new(&symbols, PD_CHOOSE_NAMES, "--symbols", &options->symbols,
			   options->by_regex, names, diag))
		return false;
	profile->crew = stream->inputs.crew;
	profile->input_name = stream->inputs.path_count > 1 ? "the inputs" : "the input";
	pd_costs_init(&annotator.costs, profile, symbols, !options->wants_instructions);
	annotator.costs.sink.finish = finish;
	return pd_pump(stream, &annotator.costs.sink, names, diag);
}
