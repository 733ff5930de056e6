#include "stream/spans/pairing.h"

#include "base/cursor.h"
#include "model/machine/machine.h"

#include <inttypes.h>

enum {
	MOST_MEBIBYTES = 32 /* of beginnings */
};

static uint64_t stack_key(int32_t tid)
{
	return pd_key_in_thread(tid, PD_PROBED_CALL, PD_NONE);
}

struct pd_beginning *pd_open_system_call(struct pd_pairing *pairing, int32_t tid,
					 enum pd_call_kind kind)
{
	return pd_newest_beginning(&pairing->open, PD_OF_KEY, pd_key_in_thread(tid, kind, PD_NONE));
}

void pd_give_up(struct pd_pairing *pairing, struct pd_beginning *beginning, enum pd_miss why)
{
	if (!beginning)
		return;
	pairing->misses[why] += !beginning->is_timed;
	pairing->misses[PD_IN_DOUBT] += beginning->was_passed_over && why == PD_NO_END;
	pd_beginnings_remove(&pairing->open, beginning);
}

void pd_give_up_all(struct pd_pairing *pairing, enum pd_miss why)
{
	while (pairing->open.oldest_of_all)
		pd_give_up(pairing, pairing->open.oldest_of_all, why);
}

/* A system call outlives the program that made it, if it is execve. */
void pd_pairing_leave_program(struct pd_pairing *pairing, const struct pd_record *record)
{
	struct pd_beginning *call;

	pd_call_names_forget(&pairing->calls, record->tid);
	if (pairing->is_by_fields)
		return;
	while ((call = pd_newest_beginning(&pairing->open, PD_OF_THREAD, stack_key(record->tid))))
		pd_give_up(pairing, call, PD_NO_END);
	if (record->kind == PD_EXEC)
		return;
	pd_give_up(pairing, pd_open_system_call(pairing, record->tid, PD_RAW_SYSTEM_CALL),
		   PD_NO_END);
	pd_give_up(pairing, pd_open_system_call(pairing, record->tid, PD_NAMED_SYSTEM_CALL),
		   PD_NO_END);
}

static enum pd_call_abi abi_of(const struct pd_pairing *pairing, const struct pd_record *record)
{
	return pd_call_abi_of(pd_name_text(
		pairing->calls.names,
		pairing->calls.given_arch ?: pd_machine_origin(record->input->machine)->arch));
}

/* 0 if it was not recorded. */
static __attribute__((noinline)) uint64_t stack_pointer_of(const struct pd_pairing *pairing,
							   const struct pd_record *record)
{
	/* In perf's numbering. */
	static const uint8_t numbers[] = { [PD_CALLS_X86_64] = 7,
					   [PD_CALLS_I386] = 7,
					   [PD_CALLS_AARCH64] = 31,
					   [PD_CALLS_ARM] = 13 };
	const struct pd_user_state *user = &record->sample.stack.user;

	if (!user->abi || record->sample.mode == PD_MODE_KERNEL)
		return 0;
	enum pd_call_abi abi = abi_of(pairing, record);
	uint64_t bit = abi == PD_CALLS_UNKNOWN ? 0 : UINT64_C(1) << numbers[abi];
	size_t at = sizeof(uint64_t) * __builtin_popcountll(user->register_mask & (bit - 1));

	return user->register_mask & bit ? PD_LOAD(uint64_t, user->registers.bytes + at) : 0;
}

struct pd_call pd_call_begun_by(struct pd_pairing *pairing, const struct pd_record *record,
				struct pd_call_role role)
{
	struct pd_call call = { .name = record->sample.event };

	if (!role.kind || role.is_return)
		return call;
	call.name = role.call;
	call.nests = role.kind == PD_PROBED_CALL;
	if (call.nests && !pairing->is_by_fields)
		call.stack_pointer = stack_pointer_of(pairing, record);
	if (role.kind == PD_RAW_SYSTEM_CALL) {
		call.number = pd_call_number(&record->sample);
		call.name = pd_call_name(&pairing->calls, record, call.number);
	}
	return call;
}

void pd_pairing_begin(struct pd_pairing *pairing, const struct pd_record *record, uint64_t key,
		      struct pd_call call)
{
	struct pd_beginnings *open = &pairing->open;

	if (!call.nests && open->oldest_of_all)
		pd_give_up(pairing, pd_newest_beginning(open, PD_OF_KEY, key), PD_NO_END);
	while (open->bytes > (size_t)MOST_MEBIBYTES << 20)
		pd_give_up(pairing, open->oldest_of_all, PD_NO_ROOM);
	/* perf script does not show the exec itself. */
	if (PD_UNLIKELY(pd_call_is_exec(&pairing->calls, call.name)))
		pd_call_names_forget(&pairing->calls, record->tid);
	struct pd_beginning *added =
		pd_beginnings_add(open, record, key,
				  call.nests && !pairing->is_by_fields ? stack_key(record->tid) : 0,
				  pairing->calls.names);

	added->call = call.name;
	added->number = call.number;
	added->stack_pointer = call.stack_pointer;
}

/* The call that returns. Those made inside it were left by longjmp or an exception. */
static __attribute__((noinline)) struct pd_beginning *
unwind(struct pd_pairing *pairing, const struct pd_record *end, uint64_t key)
{
	struct pd_beginning *call = pd_newest_beginning(&pairing->open, PD_OF_KEY, key);
	uint64_t after = stack_pointer_of(pairing, end);
	/* On x86, a return pops its address. */
	uint64_t lowest = after && abi_of(pairing, end) <= PD_CALLS_I386 ? after - 8 : after;

	while (call && call->stack_pointer && call->stack_pointer < lowest) {
		pd_give_up(pairing, call, PD_NO_END);
		call = pd_newest_beginning(&pairing->open, PD_OF_KEY, key);
	}
	if (!call || (after && call->stack_pointer > after))
		return NULL;
	while (call->newer[PD_OF_THREAD])
		pd_give_up(pairing, call->newer[PD_OF_THREAD], PD_NO_END);
	if (!after && call->older[PD_OF_KEY])
		call->older[PD_OF_KEY]->was_passed_over = true;
	return call;
}

/* The number changes when execve starts a program of another width, and sigreturn loses it. */
static bool ends_system_call(const struct pd_pairing *pairing, const struct pd_beginning *call,
			     const struct pd_record *end, struct pd_call_role role)
{
	if (role.kind == PD_NAMED_SYSTEM_CALL)
		return call->call == role.call || (pd_call_is_exec(&pairing->calls, call->call) &&
						   pd_call_is_exec(&pairing->calls, role.call));
	uint64_t number = pd_call_number(&end->sample);

	return number == call->number || pd_call_is_exec(&pairing->calls, call->call) ||
	       (number == PD_NO_CALL_NUMBER &&
		pd_text_ends(pd_name_text(pairing->calls.names, call->call), PD_TEXT("sigreturn")));
}

struct pd_beginning *pd_beginning_of(struct pd_pairing *pairing, const struct pd_record *end,
				     struct pd_call_role role, uint64_t key)
{
	if (!pairing->is_by_fields && role.kind == PD_PROBED_CALL)
		return unwind(pairing, end, key);
	struct pd_beginning *call = pd_newest_beginning(&pairing->open, PD_OF_KEY, key);

	if (pairing->is_by_fields || !call)
		return call;
	if (!ends_system_call(pairing, call, end, role)) {
		pd_give_up(pairing, call, PD_NO_END);
		return NULL;
	}
	if (pairing->open.oldest_of_all == pairing->open.newest_of_all)
		return call;
	struct pd_beginning *twin = pd_open_system_call(
		pairing, end->tid,
		role.kind == PD_RAW_SYSTEM_CALL ? PD_NAMED_SYSTEM_CALL : PD_RAW_SYSTEM_CALL);

	if (twin && !call->is_timed &&
	    (role.kind == PD_NAMED_SYSTEM_CALL || twin->call == call->call))
		twin->is_timed = true;
	return call;
}

void pd_pairing_say_findings(struct pd_pairing *pairing, struct pd_diag *diag)
{
	static const struct {
		enum pd_level level;
		char text[168];
	} findings[PD_MISSES] = {
		[PD_NO_END] = { PD_WARNING, "beginnings with no end" },
		[PD_NO_BEGINNING] = { PD_WARNING, "ends with no beginning" },
		[PD_ACROSS_LOSS] = { PD_WARNING,
				     "beginnings left out, as their ends may be among the lost samples" },
		[PD_NO_ROOM] = { PD_LOSS,
				 "beginnings left out, as too many were waiting for their ends" },
		[PD_UNFIT] = { PD_LOSS,
			       "samples left out, as each stands for several samples, or has no "
			       "time or no field to pair by" },
		[PD_IN_DOUBT] = { PD_WARNING,
				  "calls with no return, during which their function was called again, so that its spans may be wrongly paired (record the stack pointer to be sure)" },
	};

	for (size_t i = 0; i < PD_MISSES; i++)
		if (pairing->misses[i])
			pd_say(diag, findings[i].level, "%s: %" PRIu64, findings[i].text,
			       pairing->misses[i]);
	pd_call_names_say(&pairing->calls, diag);
}

void pd_pairing_release(struct pd_pairing *pairing)
{
	pd_beginnings_release(&pairing->open);
	pd_call_names_release(&pairing->calls);
}
