/* The locator's answers to an unwinder: the rule for an address, and the code that is there. */
#include "debuginfo/locator.h"

#include "debuginfo/go/module.h"
#include "debuginfo/symbols/jit_image.h"
#include "debuginfo/symbols/symbols.h"

static uint32_t keep_rule(struct pd_locator *locator, const struct pd_rule *rule,
			  const struct pd_arch *arch)
{
	uint32_t number = 1 + pd_keyset_add(&locator->rules, rule, pd_rule_size(rule));

	if (number >= locator->short_rules.count)
		*PD_SLOT(locator->short_rules, number) = pd_shorten_rule(rule, arch);
	return number;
}

/* A rule's number, or 0. `location` may be NULL. */
static uint32_t rule_of(struct pd_locator *locator, struct pd_location *location,
			const struct pd_arch *arch)
{
	union pd_rule_buffer found;

	if (!location || !location->has_elf_address)
		return 0;
	if (location->has_rule || pd_locator_cannot_learn(locator))
		return location->rule;
	if (pd_image_may_be_read(location->image, PD_USE_RULES) &&
	    pd_cfi_rule(pd_image_cfi(location->image), arch, location->elf_address, &found,
			&location->rule_ahead) &&
	    pd_image_is_intact(location->image, PD_USE_RULES))
		location->rule = keep_rule(locator, &found.rule, arch);
	location->has_rule = true;
	return location->rule;
}

uint32_t pd_rule_slowly(struct pd_locator *locator, const struct pd_scope *scope,
			const struct pd_arch *arch, uint64_t address)
{
	struct pd_page_run *run = pd_locator_filled_run(locator, scope, address);
	uint64_t granule = address - address % PD_GRANULE;

	if (!run && !locator->is_frozen)
		run = pd_locator_fill_run(locator, scope, pd_space_find(scope->space, address),
					  address);
	if (run && !pd_number_in_run(locator, run, PD_PAGE_RULES, granule)) {
		struct pd_location *first = pd_locate(locator, scope, granule);
		uint32_t number = rule_of(locator, first, arch);

		pd_page_set(&locator->pages, run, PD_PAGE_RULES, granule,
			    (struct pd_valid_range){ .ahead = first ? first->rule_ahead : 0 },
			    number);
	}
	return pd_number_in_run(locator, run, PD_PAGE_RULES, address)
		       ?: rule_of(locator, pd_locate(locator, scope, address), arch);
}

/* Goes by no location, since any word on a stack may be asked about. */
enum pd_contents pd_code_at(struct pd_locator *locator, const struct pd_scope *scope,
			    uint64_t address, struct pd_code *code)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	*code = (struct pd_code){ 0 };
	if (!mapping || mapping->file->kind == PD_FILE_OTHER || pd_locator_cannot_learn(locator))
		return PD_NO_CODE;
	struct pd_image *image = pd_locator_image(locator, scope, mapping);
	const struct pd_elf_file *file = image->build ? image->build->files.code : NULL;

	if (image->kind == PD_FILE_JIT)
		return PD_GENERATED;
	if (!file || !file->has_code || !pd_image_may_be_read(image, PD_USE_RULES))
		return PD_UNREAD;
	if (!pd_image_elf_address(image, mapping, address, &address))
		return image->kind == PD_FILE_VDSO ? PD_UNREAD : PD_NO_CODE;
	*code = pd_code_in(file, address);
	return code->segment.length ? PD_CODE_AT_HAND : PD_NO_CODE;
}

bool pd_is_go_at(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address)
{
	const struct pd_location *location = pd_locate(locator, scope, address);
	const struct pd_elf_build *build = location ? location->image->build : NULL;
	const struct pd_elf_file *code = build ? build->files.code : NULL;

	return code && code->header.e_shnum && pd_may_be_go(code);
}

const struct pd_rule *pd_generated_rule_at(struct pd_locator *locator, const struct pd_scope *scope,
					   const struct pd_arch *arch, uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	if (!mapping || pd_locator_cannot_learn(locator))
		return NULL;
	return pd_jit_rule_at(locator->jit, scope->process, mapping->file, arch, address,
			      scope->time);
}

const struct pd_rule *pd_traced_rule_at(struct pd_locator *locator, const struct pd_scope *scope,
					const struct pd_arch *arch, uint64_t pc, bool is_after_call)
{
	/* No instruction starts at the last byte of a call, so the two kinds share no location. */
	struct pd_location *location = pd_locate(locator, scope, pc - is_after_call);
	union pd_rule_buffer found;

	if (!location || !location->has_elf_address || pd_locator_cannot_learn(locator))
		return NULL;
	if (!location->has_traced_rule &&
	    pd_rule_from_x86_code(&found, arch,
				  pd_code_in(location->image->build->files.code,
					     location->elf_address + is_after_call),
				  is_after_call) &&
	    pd_image_is_intact(location->image, PD_USE_RULES))
		location->traced_rule = keep_rule(locator, &found.rule, arch);
	location->has_traced_rule = true;
	return pd_rule_numbered(locator, location->traced_rule);
}
