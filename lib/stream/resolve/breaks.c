#include "stream/resolve/breaks.h"

static enum pd_code_kind kind_at(struct pd_lookup *lookup, const struct pd_scope *scope,
				 uint64_t address)
{
	struct pd_locator *locator = &lookup->locator;
	pd_name path = pd_path_at(locator, scope, address);
	struct pd_recent_kind *recent = &lookup->unresolved->recent_kinds[path % PD_RECENT_KINDS];

	if (recent->path == path)
		return recent->kind;
	if (pd_locator_cannot_learn(locator))
		return PD_NATIVE_CODE;
	recent->path = path;
	enum pd_contents contents = pd_code_at(locator, scope, address, &(struct pd_code){ 0 });

	if (contents == PD_GENERATED)
		return recent->kind = PD_GENERATED_CODE;
	if (contents == PD_UNREAD &&
	    pd_space_find(scope->space, address)->file->kind == PD_FILE_VDSO)
		return recent->kind = PD_UNREAD_VDSO;
	return recent->kind = pd_is_go_at(locator, scope, address) ? PD_GO_CODE : PD_NATIVE_CODE;
}

void pd_note_lost_track(struct pd_lookup *lookup, const struct pd_scope *scope, uint64_t address)
{
	struct pd_unresolved *unresolved = lookup->unresolved;

	pd_lookup_note(lookup, &unresolved->lost_track[kind_at(lookup, scope, address)]);
}

void pd_note_broken_chain(struct pd_lookup *lookup, bool was_copied)
{
	const struct pd_stack *stack = &lookup->record->sample.stack;
	struct pd_unresolved *unresolved = lookup->unresolved;
	const struct pd_frame *inner = NULL;

	for (size_t i = stack->depth; i--;) {
		if (stack->frames[i].mode != PD_MODE_USER)
			continue;
		if (stack->frames[i].path == PD_UNKNOWN)
			break;
		inner = &stack->frames[i];
	}
	if (was_copied) {
		pd_lookup_note(lookup, &unresolved->explained_caller);
	} else if (inner) {
		struct pd_scope scope = pd_lookup_scope(lookup, PD_MODE_USER, inner->ip);

		pd_lookup_note(lookup, &unresolved->explained_caller);
		pd_lookup_note(lookup,
			       &unresolved->broken_chain[kind_at(lookup, &scope, inner->ip)]);
	}
}
