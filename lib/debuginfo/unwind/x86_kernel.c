#include "debuginfo/unwind/x86_kernel.h"

enum {
	/* From the stack pointer, once a handler has returned, to the kernel's sigcontext. */
	X86_64_CONTEXT = 40,
	I386_CONTEXT = 4,
	I386_RT_CONTEXT = 160,

	/* In the 32-bit one. The general registers are in the order opposite to DWARF's. */
	I386_EAX = 44,
	I386_ESP = 28,
	I386_EIP = 56,
	I386_CS = 60,
	I386_ESP_AGAIN = 68,
	I386_SS = 72,

	ECX = 1,
	EDX = 2,
	USER_PRIVILEGE = 3,
};

static bool draft_signal(union pd_rule_buffer *draft, const struct pd_arch *arch, unsigned context)
{
	static const uint8_t x86_64_order[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5,
						4, 6, 3,  1,  0,  2,  7,  16 };

	draft->rule = (struct pd_rule){ .return_register = arch->pc, .is_signal_return = true };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, context);
	for (uint64_t i = 0; i <= arch->pc; i++) {
		if (arch->machine == EM_X86_64)
			pd_rule_add(draft, PD_SAVED, x86_64_order[i], 8 * i);
		else
			pd_rule_add(draft, PD_SAVED, i,
				    i == arch->pc ? I386_EIP : I386_EAX - 4 * i);
	}
	return true;
}

const struct pd_sigreturn *pd_x86_sigreturn(size_t index)
{
	static const struct pd_sigreturn forms[] = {
		{ EM_X86_64, X86_64_CONTEXT, 0, 9, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05" },
		{ EM_X86_64, X86_64_CONTEXT, 0, 7, "\xb8\x0f\0\0\0\x0f\x05" },
		{ EM_386, I386_CONTEXT, 4, 8, "\x58\xb8\x77\0\0\0\xcd\x80" },
		{ EM_386, I386_RT_CONTEXT, 0, 7, "\xb8\xad\0\0\0\xcd\x80" },
	};

	return index < PD_COUNT(forms) ? &forms[index] : NULL;
}

bool pd_rule_for_x86_sigreturn(union pd_rule_buffer *draft, const struct pd_arch *arch,
			       struct pd_code code, bool may_be_later)
{
	const struct pd_sigreturn *form;

	for (size_t i = 0; (form = pd_x86_sigreturn(i)); i++) {
		struct pd_text bytes = { form->bytes, form->length };

		for (int back = 0;
		     form->machine == arch->machine && back <= (may_be_later ? form->length : 0);
		     back++) {
			struct pd_text here = pd_code_from(code, -back);

			if (here.length && here.bytes[0] == bytes.bytes[0] &&
			    pd_text_starts(here, bytes))
				return draft_signal(draft, arch,
						    form->context - (back ? form->popped : 0));
		}
	}
	return false;
}

static uint32_t word_at(struct pd_snapshot *task, unsigned offset)
{
	uint64_t word = 0;

	pd_snapshot_load(task, task->registers[task->arch->sp] + offset, &word);
	return word;
}

static bool is_user_segment(uint16_t selector)
{
	return selector <= UINT8_MAX && selector % 4 == USER_PRIVILEGE;
}

static bool holds_context(struct pd_snapshot *task, unsigned at)
{
	return is_user_segment(word_at(task, at + I386_CS)) &&
	       is_user_segment(word_at(task, at + I386_SS)) &&
	       word_at(task, at + I386_ESP) == word_at(task, at + I386_ESP_AGAIN);
}

static bool holds_register(struct pd_snapshot *task, unsigned at, unsigned reg)
{
	uint64_t value;

	return pd_snapshot_register(task, reg, &value) && value == word_at(task, at);
}

bool pd_rule_for_i386_vdso(union pd_rule_buffer *draft, const struct pd_snapshot *original)
{
	static const uint8_t contexts[] = { I386_CONTEXT, I386_RT_CONTEXT, 0 };
	struct pd_snapshot task = *original;
	const struct pd_arch *arch = task.arch;

	for (size_t i = 0; i < PD_COUNT(contexts); i++)
		if (holds_context(&task, contexts[i]))
			return draft_signal(draft, arch, contexts[i]);
	/* __kernel_vsyscall pushes %ecx, %edx and %ebp. The kernel comes back by one of the two. */
	uint64_t pc = task.registers[arch->pc];

	if (task.registers[ECX] != pc && task.registers[EDX] != pc &&
	    (!holds_register(&task, 4, EDX) || !holds_register(&task, 8, ECX)))
		return false;
	draft->rule = (struct pd_rule){ .return_register = arch->pc };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, 16);
	pd_rule_add(draft, PD_SAVED, arch->pc, -4);
	pd_rule_add(draft, PD_SAVED, arch->fp, -16);
	return true;
}
