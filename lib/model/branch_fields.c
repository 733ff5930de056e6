#include "model/branch_fields.h"

#include "model/branches.h"
#include "model/machine/machine.h"
#include "model/places.h"

struct pd_frame pd_frame_at(const struct pd_record *record, uint64_t address)
{
	struct pd_machine *machine = record->input->machine;
	const struct pd_process *process =
		pd_machine_thread(machine, record->pid, record->tid)->process;
	enum pd_mode own = record->sample.mode;
	bool is_guest = own == PD_MODE_GUEST_KERNEL || own == PD_MODE_GUEST_USER;
	enum pd_mode user = is_guest ? PD_MODE_GUEST_USER : PD_MODE_USER;
	enum pd_mode kernel = is_guest ? PD_MODE_GUEST_KERNEL : PD_MODE_KERNEL;
	const struct pd_mapping *mapping =
		pd_space_find(pd_machine_space(machine, process, user), address);
	struct pd_frame frame = { .ip = address, .mode = user };

	/* Unused entries hold 0, where old recordings say that the kernel starts. */
	if (!mapping && address) {
		mapping = pd_space_find(pd_machine_space(machine, process, kernel), address);
		frame.mode = mapping || address >> 63 ? kernel : user;
	}
	frame.path = mapping ? mapping->file->path : PD_UNKNOWN;
	return frame;
}

static pd_name function_of_target(const struct pd_record *record)
{
	struct pd_frame target = pd_frame_at(record, record->branch->to);

	return record->places->function(record->places, &target);
}

static pd_name line_of_target(const struct pd_record *record)
{
	struct pd_frame target = pd_frame_at(record, record->branch->to);
	struct pd_place place;

	if (!record->places->find(record->places, &target, false, &place))
		return PD_UNKNOWN;
	struct pd_source_frames all = record->places->sources(
		record->places, (struct pd_frames){ 0 }, PD_WARN_IF_NO_SOURCE);

	return all.items[all.count - 1].srcline;
}

static struct pd_value of_number(uint64_t number)
{
	return (struct pd_value){ PD_HOLDS_UNSIGNED, .number = number };
}

static struct pd_value of_word(const char *word)
{
	return pd_value_spelled(pd_text_of(word), PD_TYPE_TEXT);
}

#define GETTER(name, value)                                                                        \
	struct pd_value name(const struct pd_record *record,                                       \
			     struct pd_field_memory *memory __attribute__((unused)))               \
	{                                                                                          \
		const struct pd_branch *branch = record->branch;                                   \
                                                                                                   \
		return branch ? (value) : (struct pd_value){ 0 };                                  \
	}

/* clang-format off */
GETTER(pd_get_addr_from, of_number(branch->from))
GETTER(pd_get_addr_to, of_number(branch->to))
GETTER(pd_get_dso_from, pd_dso_value(memory, record->sample.path))
GETTER(pd_get_dso_to, pd_dso_value(memory, pd_frame_at(record, branch->to).path))
GETTER(pd_get_symbol_from, pd_name_value(record->sample.symbol))
GETTER(pd_get_symbol_to, pd_name_value(function_of_target(record)))
GETTER(pd_get_srcline_from, pd_name_value(pd_or_unknown(record->sample.srcline)))
GETTER(pd_get_srcline_to, pd_name_value(line_of_target(record)))
GETTER(pd_get_mispredict, of_word(branch->prediction == 'M' ? "Y" : branch->prediction == 'P' ? "N" : "N/A"))
GETTER(pd_get_cycles, of_number(branch->cycles))
GETTER(pd_get_in_tx, of_word(branch->in_transaction ? "Y" : "N"))
GETTER(pd_get_abort, of_word(branch->is_abort ? "Y" : "N"))
/* clang-format on */
