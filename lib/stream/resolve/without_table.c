/*
 * A function need not have set the frame pointer. It then holds a caller's, and to follow it would
 * skip every frame between. So it is the last resort, and needs proof.
 */
#include "stream/resolve/without_table.h"

#include "debuginfo/signature.h"
#include "debuginfo/unwind/x86_kernel.h"

enum {
	TOP_WORDS = 2,
	TRAMPOLINE_WORDS = 8,
};

struct place {
	struct pd_locator *locator;
	const struct pd_scope *scope;
	const struct pd_arch *arch;
};

static uint64_t bare(const struct place *place, uint64_t address)
{
	return place->arch->machine == EM_AARCH64
		       ? pd_without_signature(place->locator, place->scope, address)
		       : address;
}

static enum pd_contents code_at(const struct place *place, uint64_t address, struct pd_code *code)
{
	return pd_code_at(place->locator, place->scope, address, code);
}

/* Code that cannot be read gets the benefit of the doubt. */
static bool may_return_to(const struct place *place, uint64_t address)
{
	struct pd_code code;

	if (code_at(place, address - 1, &code) == PD_NO_CODE)
		return false;
	code.at++;
	if (!code.segment.length || pd_code_follows_call(code, place->arch))
		return true;
	const struct pd_rule *rule =
		pd_rule_at(place->locator, place->scope, place->arch, address - 1);

	return rule && rule->is_signal_return;
}

/* Leaves the walk as it was, and gives PD_LOST_TRACK, unless the step leads to a caller. */
static enum pd_step try_step(const struct place *place, struct pd_walk *walk,
			     const struct pd_rule *rule)
{
	struct pd_walk trial = *walk;
	enum pd_step step = pd_walk_step(&trial, rule);
	uint64_t pc = trial.task.registers[place->arch->pc];

	if (step == PD_STEPPED && !trial.is_interrupted && !may_return_to(place, bare(place, pc)))
		return PD_LOST_TRACK;
	if (step == PD_STEPPED)
		*walk = trial;
	return step;
}

/* A frame that was skipped would have left its return address below the frame pointer. */
static bool hides_no_frame(const struct place *place, struct pd_snapshot *task, uint64_t end)
{
	struct pd_code code;
	uint64_t word;

	for (uint64_t at = task->registers[place->arch->sp];
	     at < end && pd_snapshot_load(task, at, &word); at += place->arch->word_size)
		if (code_at(place, bare(place, word), &code) != PD_NO_CODE)
			return false;
	return true;
}

/*
 * Generated code cannot be read, and its frames are full of old return addresses. These are taken
 * for live: one beside a saved copy of the frame pointer, one at the very top, and one of native
 * code that may have called it, unless that is in a frame record that was left behind.
 */
static bool generated_code_hides_no_frame(const struct place *place, struct pd_snapshot *task,
					  uint64_t start, uint64_t size)
{
	const struct pd_arch *arch = place->arch;
	uint64_t sp = task->registers[arch->sp], fp = task->registers[arch->fp];
	uint64_t below = 0, word = 0;
	struct pd_code code;

	pd_snapshot_load(task, fp + arch->word_size, &word);
	bool has_generated_caller = code_at(place, bare(place, word), &code) == PD_GENERATED;

	for (uint64_t at = sp; at < fp && pd_snapshot_load(task, at, &word);
	     at += arch->word_size, below = word) {
		uint64_t address = bare(place, word), depth = (at - sp) / arch->word_size;
		enum pd_contents contents = code_at(place, address, &code);

		if (contents == PD_NO_CODE || address - start < size)
			continue;
		if (below == fp || (depth < TOP_WORDS && contents != PD_UNREAD))
			return false;
		if (contents == PD_CODE_AT_HAND &&
		    (depth < TRAMPOLINE_WORDS || !has_generated_caller) &&
		    below - at > PD_LARGEST_COPY && pd_code_follows_indirect_call(code, arch))
			return false;
	}
	return true;
}

/* On AArch64 it may be in the link register, unless that has been stored or used since. */
static bool link_hides_no_frame(struct pd_snapshot *task, uint64_t fp, uint64_t start,
				uint64_t size)
{
	uint64_t link, stored;

	return pd_snapshot_register(task, PD_AARCH64_LR, &link) &&
	       (link - start <= size ||
		(pd_snapshot_load(task, fp + 8, &stored) && stored == link));
}

static bool owns_frame_pointer(const struct place *place, struct pd_walk *walk, uint64_t pc,
			       struct pd_code code)
{
	const struct pd_arch *arch = place->arch;
	struct pd_snapshot *task = &walk->task;
	uint64_t fp = task->registers[arch->fp], address = pc - !walk->is_interrupted;
	bool minds_link = walk->is_interrupted && arch->machine == EM_AARCH64;

	if (!minds_link && hides_no_frame(place, task, fp))
		return true;
	struct pd_function function = pd_function_at(place->locator, place->scope, address);

	if (minds_link && !link_hides_no_frame(task, fp, address - function.offset, function.size))
		return false;
	if (code_at(place, address, &(struct pd_code){ 0 }) == PD_GENERATED)
		return generated_code_hides_no_frame(place, task, address - function.offset,
						     function.size);
	/* After a prologue, a return address is an old one, unless the frame is down again. */
	if (function.size && pd_code_follows_prologue(code, arch, function.offset + pc - address))
		fp = PD_MIN(fp, task->registers[arch->sp] + (walk->is_interrupted && !minds_link));
	return hides_no_frame(place, task, fp);
}

static const struct pd_rule *likely_rule(const struct place *place, const struct pd_walk *walk,
					 uint64_t pc, struct pd_code code,
					 union pd_rule_buffer *draft)
{
	uint64_t address = pc - !walk->is_interrupted;
	enum pd_file_kind kind = pd_space_find(place->scope->space, address)->file->kind;

	if (code_at(place, address, &(struct pd_code){ 0 }) == PD_GENERATED)
		return pd_generated_rule_at(place->locator, place->scope, place->arch, address);
	if (place->arch->machine == EM_AARCH64)
		return NULL;
	if (code.segment.length)
		return pd_traced_rule_at(place->locator, place->scope, place->arch, pc,
					 !walk->is_interrupted);
	if (kind == PD_FILE_VDSO && place->arch->machine == EM_386 &&
	    pd_rule_for_i386_vdso(draft, &walk->task))
		return &draft->rule;
	return NULL;
}

enum pd_step pd_step_without_table(struct pd_locator *locator, const struct pd_scope *scope,
				   struct pd_walk *walk, uint64_t pc)
{
	const struct place place = { locator, scope, walk->task.arch };
	union pd_rule_buffer draft;
	struct pd_code code;

	if (code_at(&place, pc - !walk->is_interrupted, &code) == PD_NO_CODE)
		return PD_LOST_TRACK;
	code.at += !walk->is_interrupted;
	if (!walk->is_interrupted && code.segment.length && !pd_code_follows_call(code, place.arch))
		return PD_WAS_NOT_CALLER;
	const struct pd_rule *rule = likely_rule(&place, walk, pc, code, &draft);
	enum pd_step step = rule ? try_step(&place, walk, rule) : PD_LOST_TRACK;

	if (step != PD_LOST_TRACK)
		return step;
	struct pd_walk before = *walk;

	step = try_step(&place, walk, NULL);
	if (step == PD_LOST_TRACK || !before.task.registers[place.arch->fp])
		return step;
	return owns_frame_pointer(&place, &before, pc, code) ? step : PD_LOST_TRACK;
}
