#include "stream/spans/call_names.h"

#include "model/extras.h"
#include "model/machine/machine.h"

#include <inttypes.h>
#include <linux/perf_event.h>

enum {
	MOST_THREADS = 1 << 16,
	MOST_NUMBERS = 1 << 13, /* that get a name of their own, so that names stay bounded */
	X32_BIT = 1 << 30,
	FIRST_OF_ARM_ALONE = 0xf0000,
};

enum width {
	NOT_SEEN,
	NARROW,
	WIDE,
	NOT_IN_MAPS,
};

struct pd_call_names pd_call_names_for(const char *arch, struct pd_names *names)
{
	return (struct pd_call_names){ .names = names,
				       .execve = pd_intern(names, PD_TEXT("execve")),
				       .execveat = pd_intern(names, PD_TEXT("execveat")),
				       .given_arch = pd_intern(names, pd_text_of(arch ?: "")) };
}

/* perf script prints an entry as "NR 12 (0, 7fff6d3d8afc, 0, 37f, 0, 0)". */
static struct pd_text printed_entry(const struct pd_sample *sample)
{
	struct pd_extra trace;

	return pd_find_extra(sample->extras, PD_TEXT("trace"), &trace) &&
			       pd_take_prefix(&trace.value, PD_TEXT("NR "))
		       ? trace.value
		       : PD_TEXT("");
}

static __attribute__((noinline)) uint64_t seek_number(const struct pd_sample *sample)
{
	struct pd_text rest = sample->extras;
	struct pd_extra id;
	uint64_t number;

	if (!pd_find_extra(rest, PD_TEXT("f.id"), &id)) {
		rest = printed_entry(sample);
		id.value = pd_take_word(&rest);
	}
	return pd_parse_decimal(id.value, &number) ? number : PD_NO_CALL_NUMBER;
}

uint64_t pd_call_number(const struct pd_sample *sample)
{
	const struct pd_text label = PD_TEXT("f.id=");

	/* It nearly always comes first, is short, and has another field after it. */
	if (sample->extras.length < label.length + strlen("999\t") ||
	    !pd_text_starts(sample->extras, label))
		return seek_number(sample);
	const uint8_t *digits = (const uint8_t *)sample->extras.bytes + label.length;
	unsigned number = 0;

#pragma GCC unroll 3
	for (size_t at = 0; at < 3; at++) {
		unsigned digit = digits[at] - (unsigned)'0';

		if (digit > 9)
			break;
		number = 10 * number + digit;
		if (digits[at + 1] == '\t')
			return number;
	}
	return seek_number(sample);
}

/* The kernel puts the vdso of a 64-bit process above 4 GiB. */
static __attribute__((noinline)) enum width width_by_maps(const struct pd_record *entry,
							  const struct pd_names *names)
{
	const struct pd_space *space =
		&pd_machine_thread(entry->input->machine, entry->pid, entry->tid)->process->space;

	for (const struct pd_mapping *at = NULL; (at = pd_space_next(space, at));)
		if (at->start > UINT32_MAX)
			return WIDE;
		else if (at->file->kind == PD_FILE_VDSO ||
			 pd_text_is(pd_name_text(names, at->file->path), "[sigpage]"))
			return NARROW;
	return NOT_IN_MAPS;
}

static __attribute__((noinline)) bool has_wide_argument(const struct pd_sample *sample)
{
	struct pd_extra arguments;
	struct pd_text item;
	uint64_t value;

	if (pd_find_extra(sample->extras, PD_TEXT("f.args"), &arguments)) {
		while (pd_text_split(&arguments.value, ',', &item))
			if (pd_parse_decimal(item, &value) && value > UINT32_MAX)
				return true;
		return false;
	}
	for (struct pd_text rest = printed_entry(sample); (item = pd_take_word(&rest)).length;) {
		pd_take_prefix(&item, PD_TEXT("("));
		item.length -= item.length > 0; /* a comma or a bracket */
		if (pd_parse_hex(item, &value) && value > UINT32_MAX)
			return true;
	}
	return false;
}

static enum width width_of(struct pd_call_names *calls, const struct pd_record *entry)
{
	if (entry->sample.stack.user.abi)
		return entry->sample.stack.user.abi == PERF_SAMPLE_REGS_ABI_32 ? NARROW : WIDE;
	enum width known = pd_map_get(&calls->widths, (uint32_t)entry->tid);
	enum width width = known ?: width_by_maps(entry, calls->names);

	if (width == NOT_IN_MAPS && has_wide_argument(&entry->sample))
		width = WIDE;
	if (width == known)
		return width;
	if (calls->widths.count == MOST_THREADS)
		pd_map_release(&calls->widths);
	pd_map_set(&calls->widths, (uint32_t)entry->tid, width);
	return width;
}

static enum pd_call_abi abi_with(const struct pd_call_names *calls, enum width width)
{
	return calls->abi - calls->abi % 2 + (width == NARROW);
}

static enum pd_call_abi abi_of(struct pd_call_names *calls, const struct pd_record *entry)
{
	pd_name arch = calls->given_arch ?: pd_machine_origin(entry->input->machine)->arch;

	if (arch != calls->arch)
		calls->abi = pd_call_abi_of(pd_name_text(calls->names, calls->arch = arch));
	if (!arch || calls->abi == PD_CALLS_UNKNOWN) {
		calls->without_table++;
		return PD_CALLS_UNKNOWN;
	}
	enum width width = width_of(calls, entry);
	bool is_narrow = calls->abi % 2;

	if (width != NOT_IN_MAPS)
		return abi_with(calls, width);
	if (is_narrow || calls->given_arch)
		return calls->abi;
	calls->without_width++;
	return PD_CALLS_UNKNOWN;
}

static __attribute__((noinline)) pd_name name_by_number(struct pd_names *names, uint64_t number)
{
	char name[PD_LONGEST_NUMBER];

	if ((number & ~(uint64_t)(X32_BIT | FIRST_OF_ARM_ALONE)) >= MOST_NUMBERS)
		return PD_UNKNOWN;
	snprintf(name, sizeof(name), "syscall_%" PRIu64, number);
	return pd_intern(names, pd_text_of(name));
}

static __attribute__((noinline)) pd_name
look_up_name(struct pd_call_names *calls, const struct pd_record *entry, uint64_t number)
{
	enum pd_call_abi abi = abi_of(calls, entry);

	if (abi != PD_CALLS_UNKNOWN) {
		struct pd_call_table *table = &calls->tables[abi];

		if (!table->names.count)
			pd_call_table_fill(table, abi, calls->names);
		if (number < table->names.count && table->names.items[number])
			return table->names.items[number];
	}
	return name_by_number(calls->names, number);
}

bool pd_call_names_settle(struct pd_call_names *calls, int32_t tid)
{
	enum width width = pd_map_get(&calls->widths, (uint32_t)tid);

	if ((width != NARROW && width != WIDE) || calls->abi == PD_CALLS_UNKNOWN)
		return false;
	calls->settled.tid = tid;
	calls->settled.table = &calls->tables[abi_with(calls, width)];
	return true;
}

pd_name pd_call_name(struct pd_call_names *calls, const struct pd_record *entry, uint64_t number)
{
	pd_name name = entry->sample.stack.user.abi
			       ? PD_NONE
			       : pd_settled_call_name(calls, entry->tid, number);

	return name ?: look_up_name(calls, entry, number);
}

void pd_call_names_forget(struct pd_call_names *calls, int32_t tid)
{
	calls->settled.table = NULL;
	if (pd_map_get(&calls->widths, (uint32_t)tid))
		pd_map_set(&calls->widths, (uint32_t)tid, NOT_SEEN);
}

void pd_call_names_say(const struct pd_call_names *calls, struct pd_diag *diag)
{
	if (calls->without_table)
		pd_say(diag, PD_WARNING,
		       "%" PRIu64 " system calls are shown by number, as the input does not "
		       "give an architecture whose system calls pd knows; see --arch",
		       calls->without_table);
	if (calls->without_width)
		pd_say(diag, PD_WARNING,
		       "%" PRIu64 " system calls are shown by number, as the input does not "
		       "show whether their threads ran 32-bit code; see --arch",
		       calls->without_width);
}

void pd_call_names_release(struct pd_call_names *calls)
{
	for (size_t i = 0; i < PD_COUNT(calls->tables); i++)
		free(calls->tables[i].names.items);
	pd_map_release(&calls->widths);
}
