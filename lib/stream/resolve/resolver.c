#include "stream/resolve/state.h"

/* `page` is NULL if the address lies in none. */
static pd_name name_by_place(struct pd_resolver *resolver, const struct pd_scope *scope,
			     uint64_t address, struct pd_page *page)
{
	const struct pd_place *place = pd_place_at(&resolver->sites, scope, address);

	if (!place)
		return PD_UNKNOWN;
	if (place->name.symbol == PD_UNKNOWN)
		pd_gaps_note(&resolver->gaps, &place->gaps->unnamed);
	else if (!place->name.is_checked)
		pd_gaps_note(&resolver->gaps, &place->gaps->unchecked);
	else if (page && !place->is_fleeting)
		pd_page_set(page, PD_NAMES, address, place->name.reach, place->name.symbol);
	return place->name.symbol;
}

static struct pd_gap *tally_of_unmapped(struct pd_job *job, uint64_t address, bool path_differs)
{
	struct pd_gaps *gaps = &job->resolver->gaps;

	if (path_differs)
		return &gaps->without_mmap_line;
	return address == job->record->sample.ip ? &gaps->unmapped : &gaps->unmapped_caller;
}

pd_name pd_job_name_slowly(struct pd_job *job, const struct pd_scope *scope, uint64_t address,
			   enum pd_attempt attempt, pd_name *path)
{
	struct pd_pages *pages = &job->resolver->pages;
	struct pd_page *page = pd_page_at(pages, scope->space, address);
	pd_name mapped = page ? page->path : pd_path_slowly(pages, scope->space, address);

	if (!*path)
		*path = mapped;
	if (*path != mapped || mapped == PD_UNKNOWN) {
		if (attempt != PD_RETRIED)
			pd_gaps_note(&job->resolver->gaps,
				     tally_of_unmapped(job, address, *path != mapped));
		return PD_UNKNOWN;
	}
	pd_name symbol = page ? pd_page_get(page, PD_NAMES, address) : PD_NONE;

	return symbol ? symbol : name_by_place(job->resolver, scope, address, page);
}

static bool find_srcline(struct pd_job *job, const struct pd_scope *scope)
{
	struct pd_sample *sample = &job->record->sample;
	struct pd_sites *sites = &job->resolver->sites;
	struct pd_gaps *gaps = &job->resolver->gaps;
	pd_name before = sample->srcline;

	if (sample->path != pd_path_at(&job->resolver->pages, scope->space, sample->ip))
		return false;
	struct pd_place *place = pd_place_at(sites, scope, sample->ip);

	if (!place)
		return false;
	sample->srcline = pd_place_srcline(&sites->places, place);
	if (sample->srcline == PD_UNKNOWN)
		pd_gaps_note(gaps, &place->gaps->without_line);
	else if (!place->name.is_checked)
		pd_gaps_note(gaps, &place->gaps->unchecked);
	return sample->srcline != before;
}

static bool is_wanted(unsigned needs, enum pd_needs need, pd_name value)
{
	return (needs & need) && (!value || (value == PD_UNKNOWN && (needs & PD_NEED_RETRY)));
}

static bool resolve_ip(struct pd_job *job)
{
	struct pd_sample *sample = &job->record->sample;
	unsigned needs = job->resolver->needs;
	pd_name path = sample->path, symbol = sample->symbol;
	bool wants_symbol = is_wanted(needs, PD_NEED_SYMBOL, symbol);
	bool wants_srcline = is_wanted(needs, PD_NEED_SRCLINE, sample->srcline);

	if (path && !wants_symbol && !wants_srcline)
		return false;
	struct pd_scope scope = pd_job_scope(job, sample->mode, sample->ip);

	if (wants_symbol)
		sample->symbol = pd_job_name(job, &scope, sample->ip,
					     symbol ? PD_RETRIED : PD_FIRST_TRY, &sample->path);
	else if (!path)
		sample->path = pd_path_at(&job->resolver->pages, scope.space, sample->ip);
	return (wants_srcline && find_srcline(job, &scope)) || sample->path != path ||
	       sample->symbol != symbol;
}

static bool resolve_stack(struct pd_job *job, bool came_resolved)
{
	unsigned needs = job->resolver->needs;

	if (!(needs & PD_NEED_NAMED_FRAMES))
		return pd_stack_locate(job, (needs & PD_NEED_UNWOUND_FRAMES) && !came_resolved);
	if (!came_resolved)
		return pd_stack_name(job);
	return (needs & PD_NEED_RETRY) && pd_stack_retry(job);
}

/* Returns whether it changed anything. */
static bool resolve(struct pd_resolver *resolver, struct pd_record *record)
{
	struct pd_job job = { resolver, record, &resolver->cursor, NULL };
	struct pd_sample *sample = &record->sample;
	bool came_resolved = sample->symbol || pd_stack_has_names(&sample->stack), changed = false;

	pd_gaps_next_sample(&resolver->gaps, sample->count);
	if (came_resolved && (resolver->needs & PD_NEED_NAMES))
		pd_earlier_note(resolver, sample);
	if (!sample->comm && !sample->is_total && (record->binary || record->tid != PD_NO_ID)) {
		sample->comm = pd_job_thread(&job)->comm;
		changed = true;
	}
	if (sample->has_ip)
		changed |= resolve_ip(&job);
	if (resolver->needs & PD_NEED_ANY_FRAMES)
		changed |= resolve_stack(&job, came_resolved);
	return changed;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;
	struct pd_record *record = resolver->earlier_stage->next(resolver->earlier_stage);

	if (PD_UNLIKELY(!record)) {
		if (resolver->diag->failed)
			return NULL;
		pd_gaps_report(&resolver->gaps, resolver->options->strict, resolver->names,
			       resolver->diag);
		pd_earlier_report(resolver);
	} else if (PD_LIKELY(record->kind == PD_SAMPLE)) {
		if (resolve(resolver, record))
			record->line = NULL;
	} else if (record->kind == PD_START) {
		resolver->machine = record->input->machine;
		pd_pages_clear(&resolver->pages);
		pd_sites_start(&resolver->sites, pd_machine_origin(resolver->machine));
	}
	return record;
}

static void release(struct pd_stage *stage)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;

	pd_pages_release(&resolver->pages);
	pd_sites_release(&resolver->sites);
	pd_gaps_release(&resolver->gaps);
	free(resolver->cursor.frames.items);
	free(resolver->cursor.spare.items);
}

struct pd_stage *pd_resolver_new(struct pd_stage *earlier, const struct pd_symbol_options *options,
				 unsigned needs, struct pd_names *names, struct pd_diag *diag)
{
	struct pd_resolver *resolver = PD_NEW(pd_resolver);
	PD_AUTO(pd_stage) stage = &resolver->stage;

	*resolver = (struct pd_resolver){
		.stage = { next, release },
		.earlier_stage = earlier,
		.needs = needs | (needs & PD_NEED_LINE ? PD_NEED_FRAMES : 0),
		.sites.places = { .names = names,
				  .gaps = &resolver->gaps,
				  .skips_symbols = !(needs & PD_NEED_NAMES) },
		.options = options,
		.names = names,
		.diag = diag,
	};
	if (!pd_symbols_new(&resolver->sites.places.symbols, options, names, diag))
		return NULL;
	return PD_MOVE(stage);
}
