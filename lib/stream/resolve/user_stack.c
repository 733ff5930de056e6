/* Adds to the look-up's frames what the sample's registers and copied stack tell. */
#include "stream/resolve/lookup.h"

#include "debuginfo/signature.h"
#include "stream/resolve/breaks.h"
#include "stream/resolve/without_table.h"

#include <elf.h>

enum {
	/* A record holds 64 KiB, so the kernel shortens the largest copy by its other parts. */
	ROOM_FOR_OTHER_PARTS = 2048,
	FRAMES_BEFORE_MAIN = 2,
};

static bool may_be_code(const struct pd_scope *scope, uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	return mapping && mapping->file->kind != PD_FILE_OTHER;
}

PD_INLINE void add_user_frame(struct pd_lookup *lookup, uint64_t ip)
{
	PD_PUSH(lookup->spare, (struct pd_frame){ .ip = ip, .mode = PD_MODE_USER });
}

/* Collects the frames in the spare ones. PD_STEPPED means that no more were wanted. */
static enum pd_step walk_to_root(struct pd_lookup *lookup, struct pd_walk *walk, uint64_t pc)
{
	const struct pd_arch *arch = walk->task.arch;
	struct pd_scope scope = pd_lookup_scope(lookup, PD_MODE_USER, pc);
	uint32_t most = lookup->options->max_stack;

	/* As in execve, before the recording has seen any mapping: there is nothing to tell. */
	if (!walk->task.stack.length && !pd_space_find(scope.space, pc))
		return PD_LOST_TRACK;
	add_user_frame(lookup, pc);
	while (lookup->spare.count != most) {
		const struct pd_rule *rule =
			pd_rule_at(&lookup->locator, &scope, arch, pc - !walk->is_interrupted);
		enum pd_step step =
			PD_LIKELY(rule) ? pd_walk_step(walk, rule)
					: pd_step_without_table(&lookup->locator, &scope, walk, pc);

		if (PD_UNLIKELY(step == PD_WAS_NOT_CALLER)) {
			/* So that it is looked up where it points, like interrupted code. */
			lookup->spare.items[lookup->spare.count - 1].ip++;
			return PD_REACHED_ROOT;
		}
		if (step != PD_STEPPED)
			return walk->has_left_stack ? PD_REACHED_OTHER_STACK : step;
		pc = walk->task.registers[arch->pc];
		if (arch->machine == EM_AARCH64)
			pc = pd_without_signature(&lookup->locator, &scope, pc);
		if (pc >= PD_FIRST_CONTEXT_MARK - 1)
			return PD_LOST_TRACK;
		/* Code that a signal interrupted is given as if it had made a call of one byte. */
		add_user_frame(lookup, pc + walk->is_interrupted);
	}
	return PD_STEPPED;
}

static size_t count_user_frames(const struct pd_lookup *lookup)
{
	size_t count = 0;

	while (count < lookup->frames.count && lookup->frames.items[count].mode == PD_MODE_USER)
		count++;
	return count;
}

/* Only the C library's start-up code is then missing, which in musl cannot be passed. */
static bool has_reached_main(struct pd_lookup *lookup, const struct pd_scope *scope)
{
	size_t count = lookup->spare.count;

	for (size_t i = count - PD_MIN(count, (size_t)FRAMES_BEFORE_MAIN + 1); i < count; i++) {
		uint64_t address = lookup->spare.items[i].ip - !!i;
		pd_name name = pd_function_at(&lookup->locator, scope, address).name;

		if (pd_text_is(pd_name_text(lookup->names, name), "main"))
			return true;
	}
	return false;
}

/* The outermost frame may be junk, which tells nothing of the code. */
static void note_lost_track(struct pd_lookup *lookup, uint64_t pc)
{
	struct pd_scope scope = pd_lookup_scope(lookup, PD_MODE_USER, pc);
	const struct pd_frame *last = &lookup->spare.items[lookup->spare.count - 1];

	if (has_reached_main(lookup, &scope))
		return;
	if (lookup->spare.count > 1 && !may_be_code(&scope, last->ip))
		last--;
	pd_note_lost_track(lookup, &scope, last->ip);
}

void pd_lookup_note_end_of_copy(struct pd_lookup *lookup)
{
	const struct pd_user_state *user = &lookup->record->sample.stack.user;
	struct pd_unresolved *unresolved = lookup->unresolved;
	bool is_largest = user->stack.length + ROOM_FOR_OTHER_PARTS > PD_LARGEST_COPY;

	pd_lookup_note(lookup, !user->stack_is_full ? &unresolved->uncopied
			       : is_largest         ? &unresolved->cut_by_largest_copy
						    : &unresolved->cut_by_copy);
}

static void unwind_copy(struct pd_lookup *lookup, struct pd_walk *walk, uint64_t pc,
			size_t recorded)
{
	struct pd_unresolved *unresolved = lookup->unresolved;
	enum pd_step end = walk_to_root(lookup, walk, pc);

	pd_lookup_note(lookup, &unresolved->copied);
	/* Some recordings have a frame-pointer chain too, which no copy limits. */
	if (end != PD_REACHED_ROOT && end != PD_STEPPED && recorded > lookup->spare.count)
		return;
	pd_lookup_splice(lookup, 0, recorded);
	if (end == PD_REACHED_END_OF_COPY)
		pd_lookup_note_end_of_copy(lookup);
	else if (!lookup->spare.count)
		pd_lookup_note(lookup, &unresolved->uncopied);
	else if (end == PD_REACHED_OTHER_STACK)
		pd_lookup_note(lookup, &unresolved->switched);
	else if (end == PD_LOST_TRACK)
		note_lost_track(lookup, pc);
}

/* A frame-pointer chain skips the caller of a function that has not stored the link register. */
static void add_caller_of_leaf(struct pd_lookup *lookup, const struct pd_arch *arch, uint64_t link,
			       size_t recorded)
{
	const struct pd_frame *leaf = &lookup->frames.items[recorded - 1];
	struct pd_scope scope = pd_lookup_scope(lookup, PD_MODE_USER, leaf->ip);
	const struct pd_rule *rule = pd_rule_at(&lookup->locator, &scope, arch, leaf->ip);

	link = pd_without_signature(&lookup->locator, &scope, link);
	if (!rule || !rule->returns_by_register || !may_be_code(&scope, link - 1) ||
	    (recorded > 1 && leaf[-1].ip == link))
		return;
	add_user_frame(lookup, link);
	pd_lookup_splice(lookup, recorded - 1, 0);
}

/* False if the registers were of no use. */
static bool use_registers(struct pd_lookup *lookup, const struct pd_arch *arch)
{
	const struct pd_user_state *user = &lookup->record->sample.stack.user;
	size_t recorded = count_user_frames(lookup);
	bool lacks_user_frames = lookup->frames.count && !recorded;
	struct pd_walk walk;
	uint64_t address;

	pd_walk_start(&walk, arch, user);
	lookup->spare.count = 0;
	if ((user->stack.length || lacks_user_frames) &&
	    pd_snapshot_register(&walk.task, arch->pc, &address)) {
		unwind_copy(lookup, &walk, address, recorded);
		return true;
	}
	if (arch->machine != EM_AARCH64 || user->stack.length ||
	    !pd_snapshot_register(&walk.task, PD_AARCH64_LR, &address))
		return false;
	if (recorded)
		add_caller_of_leaf(lookup, arch, address, recorded);
	return lookup->frames.count;
}

const struct pd_arch *pd_lookup_arch(const struct pd_lookup *lookup)
{
	return pd_arch_of(pd_name_text(lookup->names, lookup->locator.origin->arch),
			  &lookup->record->sample.stack.user);
}

void pd_unwind_user_stack(struct pd_lookup *lookup)
{
	struct pd_user_state *user = &lookup->record->sample.stack.user;
	const struct pd_arch *arch = pd_lookup_arch(lookup);

	if (arch && use_registers(lookup, arch)) {
		*user = (struct pd_user_state){ 0 };
	} else if (user->stack.length) {
		pd_lookup_note(lookup, &lookup->unresolved->copied);
		pd_lookup_note(lookup, &lookup->unresolved->foreign);
	}
}
