#include "stream/resolve/lookup.h"

#include "model/event.h"

enum {
	MOST_NOTED = 32 /* for one sample of a lane */
};

void pd_lookup_set_machine(struct pd_lookup *lookup, struct pd_machine *machine)
{
	memset(lookup->recent_threads, 0, sizeof(lookup->recent_threads));
	if (machine == lookup->machine)
		return;
	lookup->machine = machine;
	for (size_t mode = 0; mode < PD_COUNT(lookup->shared_spaces); mode++)
		if (mode != PD_MODE_USER)
			lookup->shared_spaces[mode] = pd_machine_space(machine, NULL, mode);
}

struct pd_unresolved_file *pd_lookup_file(struct pd_lookup *lookup,
					  const struct pd_sought_file *sought)
{
	struct pd_unresolved *unresolved = lookup->unresolved;

	if (sought->index < unresolved->files.count &&
	    unresolved->files.items[sought->index].sought)
		return &unresolved->files.items[sought->index];
	return pd_locator_cannot_learn(&lookup->locator) ? &lookup->no_file
							 : pd_unresolved_in(unresolved, sought);
}

bool pd_lookup_has_noted(const struct pd_lookup *lookup, const struct pd_affected *cause)
{
	if (!lookup->locator.is_frozen)
		return cause->last_serial == lookup->unresolved->serial;
	for (size_t i = lookup->first_noted; i < lookup->noted.count; i++)
		if (lookup->noted.items[i] == cause)
			return true;
	return false;
}

void pd_lookup_note(struct pd_lookup *lookup, struct pd_affected *cause)
{
	if (!lookup->locator.is_frozen)
		pd_unresolved_note(lookup->unresolved, cause);
	else if (lookup->noted.count - lookup->first_noted == MOST_NOTED)
		lookup->locator.is_stumped = true;
	else if (!pd_lookup_has_noted(lookup, cause))
		PD_PUSH(lookup->noted, cause);
}

void pd_lookup_release_scratch(struct pd_lookup *lookup)
{
	free(lookup->frames.items);
	free(lookup->spare.items);
	free(lookup->chain.items);
	free(lookup->noted.items);
	pd_buf_release(&lookup->trace);
	pd_buf_release(&lookup->extras);
}

static bool is_imported(const struct pd_lookup *lookup)
{
	struct pd_text details = pd_name_text(lookup->names, pd_details_of_event(lookup->record));

	return pd_event_detail(details, PD_EVENT_SOURCE).length;
}

static struct pd_affected *why_unmapped(struct pd_lookup *lookup, const struct pd_scope *scope,
					uint64_t address)
{
	const struct pd_sample *sample = &lookup->record->sample;
	struct pd_unresolved *unresolved = lookup->unresolved;
	bool is_empty = !pd_space_next(scope->space, NULL);

	if (scope->space == pd_machine_space(lookup->machine, scope->process, PD_MODE_KERNEL))
		return is_empty ? &unresolved->hidden_kernel : &unresolved->unmapped_in_kernel;
	if (sample->mode > PD_MODE_USER)
		return &unresolved->outside_host;
	if (is_empty)
		return &unresolved->without_maps;
	return address == sample->ip ? &unresolved->unmapped : &unresolved->unmapped_caller;
}

void pd_lookup_note_doubt(struct pd_lookup *lookup, struct pd_address_name name)
{
	struct pd_unresolved_file *file = pd_lookup_file(lookup, name.doubted);

	pd_lookup_note(lookup, name.symbol == PD_UNKNOWN ? &file->unnamed : &file->unchecked);
}

pd_name pd_lookup_note_name(struct pd_lookup *lookup, const struct pd_scope *scope,
			    struct pd_address_name name, uint64_t address, enum pd_attempt attempt,
			    pd_name *path)
{
	struct pd_unresolved *unresolved = lookup->unresolved;

	if (!*path)
		*path = name.path;
	if (name.doubted) {
		pd_lookup_note_doubt(lookup, name);
		return name.symbol;
	}
	if (attempt == PD_RETRIED)
		return PD_UNKNOWN;
	if (is_imported(lookup))
		pd_lookup_note(lookup, &unresolved->imported);
	else if (*path != name.path)
		pd_lookup_note(lookup, &unresolved->without_mmap_line);
	else
		pd_lookup_note(lookup, why_unmapped(lookup, scope, address));
	return PD_UNKNOWN;
}

bool pd_lookup_srcline(struct pd_lookup *lookup, const struct pd_scope *scope, unsigned needs)
{
	struct pd_sample *sample = &lookup->record->sample;
	pd_name before = sample->srcline;

	if (sample->path != pd_path_at(&lookup->locator, scope, sample->ip)) {
		/* All its frames were edited out, which is no loss. */
		if (!before && pd_text_is(pd_name_text(lookup->names, sample->path), PD_OTHER))
			sample->srcline = PD_UNKNOWN;
		return sample->srcline != before;
	}
	struct pd_location *location = pd_locate(&lookup->locator, scope, sample->ip);

	if (!location || (!location->srcline && pd_locator_cannot_learn(&lookup->locator)))
		return false;
	/* A file that is first asked for a line lets go of the sections that have its calls. */
	if (needs & PD_NEED_INLINED && !location->srcline)
		pd_location_inlined(location);
	sample->srcline = pd_location_srcline(location);
	if (sample->srcline == PD_UNKNOWN)
		pd_lookup_note(lookup, &pd_lookup_file(lookup, location->file)->without_line);
	else if (!location->function.is_checked)
		pd_lookup_note(lookup, &pd_lookup_file(lookup, location->file)->unchecked);
	return sample->srcline != before;
}

void pd_lookup_splice(struct pd_lookup *lookup, size_t start, size_t count)
{
	size_t inner = lookup->frames.count - start - count, added = lookup->spare.count;

	PD_RESERVE(lookup->frames, start + added + inner);
	struct pd_frame *at = lookup->frames.items + start;

	memmove(at + added, at + count, inner * sizeof(*at));
	for (size_t i = 0; i < added; i++)
		at[i] = lookup->spare.items[added - 1 - i];
	lookup->frames.count = start + added + inner;
}
