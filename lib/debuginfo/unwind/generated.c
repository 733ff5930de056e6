#include "debuginfo/unwind/generated.h"

#include "debuginfo/unwind/eh_frame.h"
#include "debuginfo/unwind/rule_sources.h"

enum {
	TABLE_ALIGNMENT = 8, /* a table is written as if it lay right after its code */
	MAX_KEY_BYTES = 4 << 20,
};

void pd_generated_rules_release(struct pd_generated_rules *known)
{
	PD_EACH (rule, known->rules)
		free(*rule);
	free(known->rules.items);
	pd_keyset_release(&known->places);
	pd_buf_release(&known->key);
	*known = (struct pd_generated_rules){ 0 };
}

static struct pd_rule *new_rule(const struct pd_arch *arch, struct pd_generated_place place)
{
	uint64_t address = (uint64_t)place.size + -place.size % TABLE_ALIGNMENT;
	struct pd_eh_frame eh_frame;
	union pd_rule_buffer draft;

	pd_eh_frame_open(&eh_frame, arch->machine,
			 (struct pd_section_copy){ place.eh_frame, address },
			 (struct pd_section_copy){ 0 });
	bool found = pd_rule_from_table(&draft, arch, eh_frame.table, place.offset,
					&(struct pd_valid_range){ 0 });

	pd_eh_frame_release(&eh_frame);
	return found ? memcpy(pd_alloc(1, pd_rule_size(&draft.rule)), &draft,
			      pd_rule_size(&draft.rule))
		     : NULL;
}

const struct pd_rule *pd_generated_rule(struct pd_generated_rules *known,
					const struct pd_arch *arch, struct pd_generated_place place)
{
	if (known->key_bytes > MAX_KEY_BYTES)
		pd_generated_rules_release(known);
	known->key.length = 0;
	pd_put_u32(&known->key, arch->machine);
	pd_put_u32(&known->key, place.offset);
	pd_put_u32(&known->key, place.size);
	pd_put_text(&known->key, place.eh_frame);

	uint32_t index = pd_keyset_add(&known->places, known->key.bytes, known->key.length);

	if (index == known->rules.count) {
		PD_PUSH(known->rules, new_rule(arch, place));
		known->key_bytes += known->key.length;
	}
	return known->rules.items[index];
}
