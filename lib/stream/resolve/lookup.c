#include "stream/resolve/lookup.h"

#include "model/event.h"

static bool is_imported(const struct pd_lookup *lookup)
{
	struct pd_text details = pd_name_text(lookup->names, pd_details_of_event(lookup->record));

	return pd_event_detail(details, PD_EVENT_SOURCE).length;
}

static struct pd_affected *why_unmapped(struct pd_lookup *lookup, const struct pd_scope *scope,
					uint64_t address)
{
	const struct pd_sample *sample = &lookup->record->sample;
	struct pd_unresolved *unresolved = &lookup->unresolved;
	bool is_empty = !pd_space_next(scope->space, NULL);

	if (scope->space == pd_machine_space(lookup->machine, scope->process, PD_MODE_KERNEL))
		return is_empty ? &unresolved->hidden_kernel : &unresolved->unmapped_in_kernel;
	if (sample->mode > PD_MODE_USER)
		return &unresolved->outside_host;
	if (is_empty)
		return &unresolved->without_maps;
	return address == sample->ip ? &unresolved->unmapped : &unresolved->unmapped_caller;
}

pd_name pd_lookup_note_name(struct pd_lookup *lookup, const struct pd_scope *scope,
			    struct pd_address_name name, uint64_t address, enum pd_attempt attempt,
			    pd_name *path)
{
	struct pd_unresolved *unresolved = &lookup->unresolved;

	if (!*path)
		*path = name.path;
	if (name.doubted) {
		struct pd_unresolved_file *file = pd_unresolved_in(unresolved, name.doubted);

		pd_unresolved_note(unresolved,
				   name.symbol == PD_UNKNOWN ? &file->unnamed : &file->unchecked);
		return name.symbol;
	}
	if (attempt == PD_RETRIED)
		return PD_UNKNOWN;
	if (is_imported(lookup))
		pd_unresolved_note(unresolved, &unresolved->imported);
	else if (*path != name.path)
		pd_unresolved_note(unresolved, &unresolved->without_mmap_line);
	else
		pd_unresolved_note(unresolved, why_unmapped(lookup, scope, address));
	return PD_UNKNOWN;
}

bool pd_lookup_srcline(struct pd_lookup *lookup, const struct pd_scope *scope)
{
	struct pd_sample *sample = &lookup->record->sample;
	struct pd_unresolved *unresolved = &lookup->unresolved;
	pd_name before = sample->srcline;

	if (sample->path != pd_path_at(&lookup->locator, scope, sample->ip)) {
		/* All its frames were edited out, which is no loss. */
		if (!before && pd_text_is(pd_name_text(lookup->names, sample->path), PD_OTHER))
			sample->srcline = PD_UNKNOWN;
		return sample->srcline != before;
	}
	struct pd_location *location = pd_locate(&lookup->locator, scope, sample->ip);

	if (!location)
		return false;
	sample->srcline = pd_location_srcline(location);
	if (sample->srcline == PD_UNKNOWN)
		pd_unresolved_note(unresolved,
				   &pd_unresolved_in(unresolved, location->file)->without_line);
	else if (!location->function.is_checked)
		pd_unresolved_note(unresolved,
				   &pd_unresolved_in(unresolved, location->file)->unchecked);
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
