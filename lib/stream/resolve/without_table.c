/*
 * A function need not have set the frame pointer. It then holds a caller's, and to follow it would
 * skip every frame between. So it is the last resort, and needs proof.
 */
#include "stream/resolve/without_table.h"

#include "debuginfo/signature.h"
#include "debuginfo/unwind/x86_kernel.h"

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

/* Generated code, and a file that is not at hand, get the benefit of the doubt. */
static bool may_be_code(const struct place *place, uint64_t address, struct pd_code *code)
{
	const struct pd_mapping *mapping = pd_space_find(place->scope->space, address);

	*code = (struct pd_code){ 0 };
	if (!mapping || mapping->file->kind == PD_FILE_OTHER)
		return false;
	if (mapping->file->kind == PD_FILE_JIT)
		return true;
	return !pd_code_at(place->locator, place->scope, address, code) || code->segment.length;
}

static bool may_return_to(const struct place *place, uint64_t address)
{
	struct pd_code code;

	if (!may_be_code(place, address - 1, &code))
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
		if (may_be_code(place, bare(place, word), &code))
			return false;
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
	/* What looks like a return address may then be an old one, unless the frame is down again.
	 */
	if (function.size && pd_code_follows_prologue(code, arch, function.offset + pc - address))
		fp = PD_MIN(fp, task->registers[arch->sp] + (walk->is_interrupted && !minds_link));
	return hides_no_frame(place, task, fp);
}

static const struct pd_rule *likely_rule(const struct place *place, const struct pd_walk *walk,
					 uint64_t pc, struct pd_code code,
					 union pd_rule_buffer *draft)
{
	const struct pd_mapping *mapping = pd_space_find(place->scope->space, pc);

	if (place->arch->machine == EM_AARCH64)
		return NULL;
	if (code.segment.length)
		return pd_traced_rule_at(place->locator, place->scope, place->arch, pc,
					 !walk->is_interrupted);
	if (mapping && mapping->file->kind == PD_FILE_VDSO && place->arch->machine == EM_386 &&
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

	if (!may_be_code(&place, pc - !walk->is_interrupted, &code))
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
