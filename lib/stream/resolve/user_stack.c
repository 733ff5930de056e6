#include "debuginfo/unwind/walk.h"
#include "stream/resolve/state.h"

#include <elf.h>

static uint32_t rule_of_place(struct pd_resolver *resolver, const struct pd_scope *scope,
			      const struct pd_arch *arch, uint64_t address, struct pd_reach *reach)
{
	struct pd_place *place = pd_place_at(&resolver->sites, scope, address);
	uint32_t number = place ? pd_place_rule(&resolver->sites.places, place, arch) : 0;

	*reach = (struct pd_reach){ .ahead = place ? place->rule_ahead : 0 };
	return number;
}

static uint32_t find_rule(struct pd_resolver *resolver, const struct pd_scope *scope,
			  const struct pd_arch *arch, uint64_t address)
{
	struct pd_page *page = pd_page_at(&resolver->pages, scope->space, address);
	uint64_t granule = address - address % PD_GRANULE;
	struct pd_reach reach;
	uint32_t number;

	if (page && !pd_page_get(page, PD_RULES, granule)) {
		number = rule_of_place(resolver, scope, arch, granule, &reach);
		pd_page_set(page, PD_RULES, granule, reach, number);
	}
	number = page ? pd_page_get(page, PD_RULES, address) : 0;
	return number ? number : rule_of_place(resolver, scope, arch, address, &reach);
}

/* NULL if there is none. */
static inline const struct pd_rule *rule_at(struct pd_resolver *resolver,
					    const struct pd_scope *scope,
					    const struct pd_arch *arch, uint64_t address)
{
	const struct pd_page *page = pd_pages_slot(&resolver->pages, scope->space, address);
	uint32_t number = pd_page_get(page, PD_RULES, address);

	if (PD_UNLIKELY(!pd_page_holds(page, scope->space, address) || !number))
		number = find_rule(resolver, scope, arch, address);
	return resolver->sites.places.rules.items[number];
}

/*
 * AArch64 signs return addresses in their unused high bits. How many those are depends on the
 * kernel, and is not recorded.
 */
static uint64_t without_signature(struct pd_job *job, const struct pd_scope *scope,
				  uint64_t address)
{
	static const uint8_t address_bits[] = { 52, 48, 47, 42, 39 };

	for (size_t i = 0; i < PD_COUNT(address_bits); i++) {
		uint64_t bare = address & ((UINT64_C(1) << address_bits[i]) - 1);

		if (pd_path_at(&job->resolver->pages, scope->space, bare - 1) != PD_UNKNOWN)
			return bare;
	}
	return address;
}

static bool may_be_code(const struct pd_scope *scope, uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	return mapping && mapping->file->kind != PD_FILE_OTHER;
}

static void add_user_frame(struct pd_job *job, uint64_t ip)
{
	PD_PUSH(job->cursor->spare, (struct pd_frame){ .ip = ip, .mode = PD_MODE_USER });
}

/* Collects the frames in the spare ones. PD_STEPPED means that no more were wanted. */
static enum pd_step walk_to_root(struct pd_job *job, struct pd_walk *walk, uint64_t pc)
{
	const struct pd_arch *arch = walk->arch;
	struct pd_scope scope = pd_job_scope(job, PD_MODE_USER, pc);
	uint32_t most = job->resolver->options->max_stack;

	/* As in execve, before the recording has seen any mapping: there is nothing to tell. */
	if (!walk->stack.length && !pd_space_find(scope.space, pc))
		return PD_LOST_TRACK;
	add_user_frame(job, pc);
	while (job->cursor->spare.count != most) {
		const struct pd_rule *rule =
			rule_at(job->resolver, &scope, arch, pc - !walk->is_interrupted);
		enum pd_step step = pd_walk_step(walk, rule);

		if (step != PD_STEPPED)
			return step;
		pc = walk->registers.values[arch->pc];
		if (arch->machine == EM_AARCH64)
			pc = without_signature(job, &scope, pc);
		if (pc >= PD_FIRST_CONTEXT_MARK - 1 || (!rule && !may_be_code(&scope, pc - 1)))
			return PD_LOST_TRACK;
		/* Code that a signal interrupted is given as if it had made a call of one byte. */
		add_user_frame(job, pc + walk->is_interrupted);
	}
	return PD_STEPPED;
}

static size_t count_user_frames(const struct pd_stack_cursor *cursor)
{
	size_t count = 0;

	while (count < cursor->frames.count && cursor->frames.items[count].mode == PD_MODE_USER)
		count++;
	return count;
}

/* Puts the spare frames in the place of `count` frames from `start`. */
static void splice(struct pd_stack_cursor *cursor, size_t start, size_t count)
{
	size_t inner = cursor->frames.count - start - count, added = cursor->spare.count;

	PD_RESERVE(cursor->frames, start + added + inner);
	struct pd_frame *at = cursor->frames.items + start;

	memmove(at + added, at + count, inner * sizeof(*at));
	for (size_t i = 0; i < added; i++)
		at[i] = cursor->spare.items[added - 1 - i];
	cursor->frames.count = start + added + inner;
}

static void unwind_copy(struct pd_job *job, struct pd_walk *walk, uint64_t pc, size_t recorded)
{
	struct pd_gaps *gaps = &job->resolver->gaps;
	enum pd_step end = walk_to_root(job, walk, pc);

	pd_gaps_note(gaps, &gaps->copied);
	/* Some recordings have a frame-pointer chain too, which no copy limits. */
	if (end != PD_REACHED_ROOT && end != PD_STEPPED && recorded > job->cursor->spare.count)
		return;
	splice(job->cursor, 0, recorded);
	if (end == PD_REACHED_END_OF_COPY && job->record->sample.stack.user.stack_is_full)
		pd_gaps_note(gaps, &gaps->cut_by_copy);
	else if (end == PD_REACHED_END_OF_COPY || end == PD_LOST_TRACK)
		pd_gaps_note(gaps, &gaps->lost_track);
}

/* A frame-pointer chain skips the caller of a function that has not stored the link register. */
static void add_caller_of_leaf(struct pd_job *job, const struct pd_arch *arch, uint64_t link,
			       size_t recorded)
{
	const struct pd_frame *leaf = &job->cursor->frames.items[recorded - 1];
	struct pd_scope scope = pd_job_scope(job, PD_MODE_USER, leaf->ip);
	const struct pd_rule *rule = rule_at(job->resolver, &scope, arch, leaf->ip);

	link = without_signature(job, &scope, link);
	if (!rule || !rule->returns_by_register || !may_be_code(&scope, link - 1) ||
	    (recorded > 1 && leaf[-1].ip == link))
		return;
	add_user_frame(job, link);
	splice(job->cursor, recorded - 1, 0);
}

/* False if the registers were of no use. */
static bool use_registers(struct pd_job *job, const struct pd_arch *arch)
{
	const struct pd_user_state *user = &job->record->sample.stack.user;
	size_t recorded = count_user_frames(job->cursor);
	bool lacks_user_frames = job->cursor->frames.count && !recorded;
	struct pd_walk walk;
	uint64_t address;

	pd_walk_start(&walk, arch, user);
	job->cursor->spare.count = 0;
	if ((user->stack.length || lacks_user_frames) &&
	    pd_walk_register(&walk, arch->pc, &address)) {
		unwind_copy(job, &walk, address, recorded);
		return true;
	}
	if (arch->machine != EM_AARCH64 || user->stack.length ||
	    !pd_walk_register(&walk, PD_AARCH64_LR, &address))
		return false;
	if (recorded)
		add_caller_of_leaf(job, arch, address, recorded);
	return job->cursor->frames.count;
}

void pd_stack_unwind(struct pd_job *job)
{
	struct pd_resolver *resolver = job->resolver;
	struct pd_user_state *user = &job->record->sample.stack.user;
	pd_name arch_name = resolver->sites.places.origin->arch;
	const struct pd_arch *arch = pd_arch_of(pd_name_text(resolver->names, arch_name), user);

	if (arch && use_registers(job, arch)) {

		*user = (struct pd_user_state){ 0 };
	} else if (user->stack.length) {
		pd_gaps_note(&resolver->gaps, &resolver->gaps.copied);
		pd_gaps_note(&resolver->gaps, &resolver->gaps.foreign);
	}
}
