/*
 * call_names: which system call a sample of raw_syscalls is. That depends on the architecture, and
 * on whether the thread runs 32-bit code.
 */
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "model/record.h"
#include "stream/spans/call_tables.h"

#define PD_NO_CALL_NUMBER UINT64_MAX

struct pd_call_names {
	struct pd_names *names;
	pd_name execve, execveat;
	pd_name given_arch; /* from --arch; also used for threads of unknown word size */
	pd_name arch;       /* that `abi` is of */
	enum pd_call_abi abi;
	struct pd_call_table tables[PD_CALLS_UNKNOWN];
	struct pd_map widths; /* by thread */
	/* The last call's thread, if its width is known. */
	struct {
		int32_t tid;
		const struct pd_call_table *table; /* or NULL */
	} settled;
	uint64_t without_table, without_width;
};

/* `arch` may be NULL. */
struct pd_call_names pd_call_names_for(const char *arch, struct pd_names *names);
/* PD_NO_CALL_NUMBER also for -1, which the kernel gives once a call has replaced the registers. */
uint64_t pd_call_number(const struct pd_sample *sample);
/* syscall_NUMBER if the name is not certain. */
pd_name pd_call_name(struct pd_call_names *calls, const struct pd_record *entry, uint64_t number);
/* Points `settled` at the thread. False if its width is not known yet. */
bool pd_call_names_settle(struct pd_call_names *calls, int32_t tid);
/* Call it when the thread has ended, or runs another program. */
void pd_call_names_forget(struct pd_call_names *calls, int32_t tid);
void pd_call_names_say(const struct pd_call_names *calls, struct pd_diag *diag);
void pd_call_names_release(struct pd_call_names *calls);

/* The name of a call that was recorded without registers, if earlier calls have made it certain. */
static inline pd_name pd_settled_call_name(struct pd_call_names *calls, int32_t tid,
					   uint64_t number)
{
	if ((!calls->settled.table || calls->settled.tid != tid) &&
	    !pd_call_names_settle(calls, tid))
		return PD_NONE;
	const struct pd_call_table *table = calls->settled.table;

	return number < table->names.count ? table->names.items[number] : PD_NONE;
}

/* Call it at any record but a sample, which may change the architecture. */
static inline void pd_call_names_unsettle(struct pd_call_names *calls)
{
	calls->settled.table = NULL;
	calls->arch = PD_NONE;
	calls->abi = PD_CALLS_UNKNOWN;
}

static inline bool pd_call_is_exec(const struct pd_call_names *calls, pd_name call)
{
	return call == calls->execve || call == calls->execveat;
}
