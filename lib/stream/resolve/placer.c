#include "stream/resolve/placer.h"

#include "debuginfo/variables.h"

static struct pd_location *locate(struct pd_lookup *lookup, const struct pd_scope *scope,
				  const struct pd_frame *frame, bool is_caller)
{
	uint64_t address = frame->ip - is_caller;

	return frame->path == pd_path_at(&lookup->locator, scope, address)
		       ? pd_locate(&lookup->locator, scope, address)
		       : NULL;
}

static bool find(struct pd_places *places, const struct pd_frame *frame, bool is_caller,
		 struct pd_place *place)
{
	struct pd_placer *placer = (struct pd_placer *)places;
	struct pd_scope scope = pd_lookup_scope(placer->lookup, frame->mode, frame->ip);
	const struct pd_location *found = placer->found =
		locate(placer->lookup, &scope, frame, is_caller);

	if (found)
		*place = (struct pd_place){
			.mapping = pd_space_find(scope.space, frame->ip - is_caller),
			.has_elf_address = found->has_elf_address,
			.elf_address = found->elf_address + is_caller,
			.function = found->function.name,
			.offset = (uint64_t)found->function.offset + is_caller,
		};
	return found;
}

static void list_all(struct pd_placer *placer, bool with_first_lines)
{
	struct pd_location *location = placer->found;
	struct pd_inlined inlined = pd_location_inlined(location);
	struct pd_source_frame frame = { .srcline = pd_location_srcline(location) };

	placer->all.count = 0;
	while (placer->all.count < PD_MAX_DEPTH) {
		pd_name site = pd_inlined_site(&inlined);

		frame.first_line = with_first_lines ? pd_inlined_first_line(&inlined) : 0;
		frame.symbol = pd_inlined_next(&inlined);
		if (!frame.symbol)
			break;
		PD_PUSH(placer->all, frame);
		frame.srcline = site;
	}
	frame.symbol = location->function.name;
	frame.first_line = with_first_lines ? pd_location_first_line(location) : 0;
	PD_PUSH(placer->all, frame);
	for (struct pd_source_frame *a = placer->all.items, *b = a + placer->all.count - 1; a < b;
	     a++, b--) {
		frame = *a;
		*a = *b;
		*b = frame;
	}
}

/* An edit may have taken some of the frames away, so these are told by their names. */
static void choose(struct pd_placer *placer, struct pd_frames frames)
{
	const struct pd_source_frame *next = placer->all.items, *end = next + placer->all.count;

	placer->chosen.count = 0;
	for (size_t i = 0; i < frames.count; i++) {
		struct pd_source_frame unknown = { frames.items[i].symbol, PD_UNKNOWN, 0 };

		while (next < end && next->symbol != unknown.symbol)
			next++;
		PD_PUSH(placer->chosen, next < end ? *next++ : unknown);
	}
}

static struct pd_source_frames sources_at(struct pd_places *places, struct pd_frames frames,
					  unsigned wishes)
{
	struct pd_placer *placer = (struct pd_placer *)places;

	list_all(placer, wishes & PD_WITH_FIRST_LINES);
	if (wishes & PD_WARN_IF_NO_SOURCE && pd_location_srcline(placer->found) == PD_UNKNOWN)
		pd_lookup_note(placer->lookup,
			       &pd_lookup_file(placer->lookup, placer->found->file)->without_line);
	if (frames.count <= 1 || frames.count == placer->all.count)
		return (struct pd_source_frames){ placer->all.items, placer->all.count };
	choose(placer, frames);
	return (struct pd_source_frames){ placer->chosen.items, placer->chosen.count };
}

static uint32_t keep(struct pd_places *places)
{
	struct pd_placer *placer = (struct pd_placer *)places;

	pd_location_expect_source(placer->found);
	PD_PUSH(placer->kept, pd_location_keep(placer->found));
	return placer->kept.count - 1;
}

static void return_to(struct pd_places *places, uint32_t number, int distance)
{
	struct pd_placer *placer = (struct pd_placer *)places;

	placer->returned = pd_location_near(&placer->kept.items[number], distance);
	placer->found = &placer->returned;
	placer->found->file = &placer->unlisted; /* its own may be gone */
}

static uint32_t version(struct pd_places *places, const struct pd_frame *frame)
{
	struct pd_lookup *lookup = ((struct pd_placer *)places)->lookup;

	return pd_lookup_scope(lookup, frame->mode, frame->ip).space->version;
}

static pd_name function_at(struct pd_places *places, const struct pd_frame *frame)
{
	struct pd_lookup *lookup = ((struct pd_placer *)places)->lookup;
	struct pd_scope scope = pd_lookup_scope(lookup, frame->mode, frame->ip);
	pd_name path = PD_NONE;

	/* What is not mapped is warned of for samples and their callers only. */
	return pd_lookup_name(lookup, &scope, frame->ip, PD_RETRIED, &path);
}

static struct pd_datum datum_at(struct pd_places *places, const struct pd_frame *frame)
{
	struct pd_lookup *lookup = ((struct pd_placer *)places)->lookup;
	struct pd_scope scope = { .process = pd_lookup_thread(lookup)->process,
				  .time = lookup->record->time };
	struct pd_address_name name = { 0 };

	/* Unlike the callers of a system call, its data is never the program's before an exec. */
	scope.space = pd_machine_space(lookup->machine, scope.process, frame->mode);
	struct pd_datum datum = pd_datum_at(&lookup->locator, &scope, frame->ip, &name.doubted);

	name.symbol = datum.variable;
	pd_lookup_note_name(lookup, &scope, name, frame->ip, PD_RETRIED, &datum.path);
	if (frame->mode == PD_MODE_USER && !pd_space_next(scope.space, NULL))
		pd_lookup_note(lookup, &lookup->unresolved->without_maps);
	return datum;
}

void pd_placer_init(struct pd_placer *placer, struct pd_lookup *lookup)
{
	*placer = (struct pd_placer){ .places = { find, sources_at, keep, return_to, version,
						  function_at, datum_at },
				      .lookup = lookup };
}

void pd_placer_release(struct pd_placer *placer)
{
	free(placer->kept.items);
	free(placer->all.items);
	free(placer->chosen.items);
}

/* For the frames at the address just found. One that stands alone has the innermost line. */
static bool add_lines_here(struct pd_placer *placer, struct pd_frame *frames, size_t count)
{
	const struct pd_source_frame *found =
		count > 1
			? sources_at(&placer->places, (struct pd_frames){ frames, count }, 0).items
			: NULL;
	bool changed = false;

	for (size_t i = 0; i < count; i++) {
		pd_name old = frames[i].srcline;

		if (!old || old == PD_UNKNOWN)
			frames[i].srcline =
				found ? found[i].srcline : pd_location_srcline(placer->found);
		changed |= frames[i].srcline != old;
	}
	return changed;
}

bool pd_placer_add_lines(struct pd_placer *placer, bool retry)
{
	struct pd_lookup *lookup = placer->lookup;
	struct pd_stack *stack = &lookup->record->sample.stack;
	struct pd_scope scope = { 0 };
	bool changed = false;

	if (stack->state != PD_STACK_NAMED || (pd_stack_has_lines(stack) && !retry))
		return false;
	PD_RESERVE(lookup->frames, stack->depth);
	struct pd_frame *frames =
		memmove(lookup->frames.items, stack->frames, stack->depth * sizeof(*frames));

	stack->frames = frames;
	for (size_t end = stack->depth, start; end; end = start) {
		for (start = end - 1; start && frames[start].inlined;)
			start--;
		bool is_caller = end < stack->depth && frames[end].mode == frames[start].mode;

		if (!is_caller)
			scope = pd_lookup_scope(lookup, frames[start].mode, frames[start].ip);
		placer->found = locate(lookup, &scope, &frames[start], is_caller);
		changed |= placer->found && add_lines_here(placer, frames + start, end - start);
	}
	for (size_t i = 0; changed && i < stack->depth; i++)
		frames[i].srcline = pd_or_unknown(frames[i].srcline);
	return changed;
}
