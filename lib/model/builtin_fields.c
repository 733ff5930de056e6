#include "model/builtin_fields.h"

#include "model/branch_fields.h"
#include "model/extras.h"
#include "model/machine/machine.h"
#include "model/memory_fields.h"
#include "model/origin_fields.h"
#include "model/path.h"
#include "model/place_fields.h"

#define GETTER(name)                                                                               \
	static struct pd_value name(const struct pd_record *record,                                \
				    struct pd_field_memory *memory __attribute__((unused)))

static struct pd_value of_number(bool is_there, uint64_t number)
{
	return (struct pd_value){ is_there ? PD_HOLDS_UNSIGNED : PD_HOLDS_NOTHING,
				  .number = number };
}

static struct pd_value of_id(int32_t id)
{
	return (struct pd_value){ id != PD_NO_ID ? PD_HOLDS_SIGNED : PD_HOLDS_NOTHING,
				  .number = id };
}

static struct pd_value of_stack(const struct pd_record *record, enum pd_stack_list list,
				bool (*is_there)(const struct pd_stack *stack))
{
	const struct pd_stack *stack = &record->sample.stack;

	return (struct pd_value){ is_there(stack) ? PD_HOLDS_FRAMES : PD_HOLDS_NOTHING,
				  .list = list, .length = stack->depth, .frames = stack->frames };
}

static pd_name kept(struct pd_field_memory *memory, pd_name name)
{
	if (!pd_name_is_passing(memory->names, name) || memory->lets_names_pass)
		return name;
	return memory->is_frozen ? PD_NONE : pd_name_keep(memory->names, name);
}

static struct pd_value of_paths(const struct pd_record *record, struct pd_field_memory *memory)
{
	struct pd_value value = of_stack(record, PD_STACK_PATHS, pd_stack_has_paths);

	for (size_t i = 0; value.holding == PD_HOLDS_FRAMES && i < value.length; i++)
		kept(memory, value.frames[i].path);
	return value;
}

static struct pd_value derived(struct pd_field_memory *memory, uint32_t from,
			       pd_name (*derive)(struct pd_names *names, uint32_t from))
{
	if (memory->is_frozen)
		return pd_name_value(from < memory->derived.count ? memory->derived.items[from]
								  : PD_NONE);
	pd_name *name = PD_SLOT(memory->derived, from);

	if (PD_UNLIKELY(!*name) && from)
		*name = derive(memory->names, from);
	return pd_name_value(*name);
}

/* Takes what was just written into the memory. */
static struct pd_value spelled(struct pd_field_memory *memory)
{
	struct pd_text spelling = pd_buf_text(&memory->spelling);

	memory->spelling.length = 0;
	return pd_value_spelled(spelling, PD_TYPE_TEXT);
}

struct pd_value pd_dso_value(struct pd_field_memory *memory, pd_name path)
{
	return derived(memory, kept(memory, path),
		       memory->lets_names_pass ? pd_passing_dso_of : pd_dso_of);
}

struct pd_value pd_symoff_value(struct pd_field_memory *memory, pd_name symbol, uint64_t offset)
{
	pd_put_text(&memory->spelling, pd_name_field(memory->names, symbol));
	pd_put_string(&memory->spelling, "+0x");
	pd_put_hex(&memory->spelling, offset);
	return spelled(memory);
}

static pd_name name_of_mode(struct pd_names *names, uint32_t mode)
{
	return pd_intern(names, pd_mode_text(mode));
}

static pd_name without_line_number(struct pd_names *names, pd_name srcline)
{
	struct pd_text text = pd_name_text(names, srcline);
	const char *colon = memrchr(text.bytes, ':', text.length);

	if (colon && colon > text.bytes)
		text.length = colon - text.bytes;
	return pd_intern(names, text);
}

/* clang-format off */
GETTER(get_time) { return of_number(record->time != PD_NO_TIME, record->time); }
GETTER(get_cpu) { return of_id(record->cpu); }
GETTER(get_pid) { return of_id(record->pid); }
GETTER(get_tid) { return of_id(record->tid); }
GETTER(get_event) { return pd_name_value(record->sample.event); }
GETTER(get_period) { return of_number(true, record->sample.period); }
GETTER(get_sample_period) { return of_number(record->sample.count == 1, record->sample.period); }
GETTER(get_mode) { return derived(memory, record->sample.mode, name_of_mode); }
GETTER(get_ip) { return of_number(record->sample.has_ip, record->sample.ip); }
GETTER(get_comm) { return pd_name_value(kept(memory, record->sample.comm)); }
GETTER(get_path) { return pd_name_value(kept(memory, record->sample.path)); }
GETTER(get_dso) { return pd_dso_value(memory, record->sample.path); }
GETTER(get_symbol) { return pd_name_value(record->sample.symbol); }
GETTER(get_srcline) { return pd_name_value(record->sample.srcline); }
GETTER(get_srcfile) { return derived(memory, record->sample.srcline, without_line_number); }
GETTER(get_stack) { return of_stack(record, PD_STACK_SYMBOLS, pd_stack_has_names); }
GETTER(get_stack_paths) { return of_paths(record, memory); }
GETTER(get_stack_ips) { return of_stack(record, PD_STACK_IPS, pd_stack_has_addresses); }
GETTER(get_stack_modes) { return of_stack(record, PD_STACK_MODES, pd_stack_has_addresses); }
GETTER(get_stack_srclines) { return of_stack(record, PD_STACK_SRCLINES, pd_stack_has_lines); }
GETTER(get_count) { return of_number(true, record->sample.count); }
/* clang-format on */

/* A line of totals may cover any number of processes. */
static struct pd_launch launch_of(const struct pd_record *record)
{
	if (record->pid == PD_NO_ID || record->sample.is_total || !record->input ||
	    !record->input->machine)
		return (struct pd_launch){ 0 };
	const struct pd_process *process =
		pd_machine_thread(record->input->machine, record->pid, record->tid)->process;

	/* Lines may have been sorted. */
	return (struct pd_launch){ process->launch.ppid, record->time < process->argv_time
								 ? PD_NONE
								 : process->launch.argv };
}

GETTER(get_ppid)
{
	return of_id(launch_of(record).ppid ?: PD_NO_ID);
}

GETTER(get_argv)
{
	return pd_name_value(kept(memory, launch_of(record).argv));
}

GETTER(get_parallelism)
{
	uint64_t count = pd_parallelism(pd_machine_running(record->input->machine), record);

	return of_number(count, count);
}

GETTER(get_regs)
{
	const struct pd_user_state *user = &record->sample.stack.user;

	if (!user->abi)
		return pd_name_value(PD_NONE);
	pd_put_registers(&memory->spelling, user->abi, user->register_mask, user->registers);
	return spelled(memory);
}

GETTER(get_ustack)
{
	if (!record->sample.stack.user.stack.length)
		return pd_name_value(PD_NONE);
	pd_put_copied_stack(&memory->spelling, &record->sample.stack.user);
	return spelled(memory);
}

/* clang-format off */
#define COLUMN(which, more_traits) .column = PD_COLUMN_##which, .traits = PD_KEEPS_NAME | (more_traits)
#define PLACED .remedy = "it needs the mmap lines and the file, or totals made with this key", \
	.traits = PD_OF_FRAME_ADDRESS
#define RECORDED .traits = PD_IF_RECORDED
#define OF_MEMORY(field) .remedy = "record with -d", .source = (field), RECORDED
#define OF_BRANCH .remedy = "it needs pd-hist --branches", .source = "branches", RECORDED
#define FROM_FILES (PD_NEED_PLACES | PD_NEED_SYMBOL)

const struct pd_builtin_field pd_builtin_fields[] = {
	{ "time", PD_TYPE_TIME, get_time, "when the sample was taken, in seconds",
	  "Time", COLUMN(TIME, PD_IN_LANES) },
	{ "cpu", PD_TYPE_NUMBER, get_cpu, "the CPU that the sample was taken on",
	  "CPU", "record with --sample-cpu", COLUMN(CPU, PD_IN_LANES) },
	{ "pid", PD_TYPE_NUMBER, get_pid, "the process id", "Pid", COLUMN(PID, PD_IN_LANES) },
	{ "tid", PD_TYPE_NUMBER, get_tid, "the thread id", "Tid", COLUMN(TID, PD_IN_LANES) },
	{ "event", PD_TYPE_TEXT, get_event,
	  "the event that was sampled, as perf names it", COLUMN(EVENT, 0) },
	{ "period", PD_TYPE_NUMBER, get_period,
	  "how much of the event the sample represents; nanoseconds for a clock", COLUMN(PERIOD, 0) },
	{ "mode", PD_TYPE_TEXT, get_mode,
	  "u (user), k (kernel), h (hypervisor), gu (guest user) or gk (guest kernel)",
	  "Mode", COLUMN(MODE, PD_OF_FRAME_ADDRESS | PD_IN_LANES) },
	{ "ip", PD_TYPE_ADDRESS, get_ip, "the address of the instruction",
	  "Address", COLUMN(IP, PD_OF_FRAME_ADDRESS | PD_IN_LANES) },
	{ "comm", PD_TYPE_TEXT, get_comm, "the thread's name at that time",
	  "Command", COLUMN(COMM, PD_IN_LANES) },
	{ "path", PD_TYPE_TEXT, get_path, "the path of the file that contains the instruction",
	  "Path", COLUMN(PATH, PD_OF_FRAME_NAMES | PD_IN_LANES) },
	{ "dso", PD_TYPE_TEXT, get_dso, "that file's short name, as perf prints it",
	  "Shared Object", .traits = PD_KEEPS_NAME | PD_OF_FRAME_NAMES | PD_IN_LANES },
	{ "symbol", PD_TYPE_TEXT, get_symbol, "the function",
	  "Symbol", .needs = PD_NEED_SYMBOL, COLUMN(SYMBOL, PD_OF_FRAME_NAMES | PD_IN_LANES) },
	{ "srcline", PD_TYPE_TEXT, get_srcline, "the source line, as FILE:LINE",
	  "Source:Line", .needs = PD_NEED_SRCLINE, .traits = PD_KEEPS_NAME | PD_OF_FRAME_SOURCE },
	{ "srcfile", PD_TYPE_TEXT, get_srcfile, "the source file",
	  "Source File", .needs = PD_NEED_SRCLINE, .traits = PD_OF_FRAME_SOURCE },
	{ "file_ip", PD_TYPE_ADDRESS, pd_get_file_ip, "the instruction's address in its ELF file",
	  "File Address", .needs = PD_NEED_PLACES, PLACED },
	{ "symoff", PD_TYPE_TEXT, pd_get_symoff,
	  "the function and the offset in it, as in parse+0x14b",
	  "Symbol+Offset", .needs = PD_NEED_PLACES | PD_NEED_SYMBOL, PLACED },
	{ "inlined", PD_TYPE_TEXT, pd_get_inlined,
	  "the innermost inlined function, or the function if none is inlined",
	  "Inlined", .needs = FROM_FILES | PD_NEED_FRAMES | PD_NEED_INLINED, PLACED },
	{ "stack", PD_TYPE_LIST, get_stack, "the functions of the call stack, outermost first",
	  "Stack", .needs = PD_NEED_NAMES, COLUMN(STACK, 0) },
	{ "stack_paths", PD_TYPE_LIST, get_stack_paths, "the file of each frame",
	  .needs = PD_NEED_NAMES, .column = PD_COLUMN_STACK_PATHS },
	{ "stack_ips", PD_TYPE_LIST, get_stack_ips, "the address of each frame",
	  .needs = PD_NEED_NAMES, .column = PD_COLUMN_STACK_IPS },
	{ "stack_modes", PD_TYPE_LIST, get_stack_modes, "the mode of each frame",
	  .needs = PD_NEED_NAMES },
	{ "stack_srclines", PD_TYPE_LIST, get_stack_srclines, "the source line of each frame",
	  .remedy = "it needs a call chain and the mmap lines",
	  .needs = PD_NEED_NAMES | PD_NEED_FRAME_LINES },
	{ "count", PD_TYPE_NUMBER, get_count,
	  "how many samples the line represents; 1 except in totals", .needs = 0 },
	{ "sample_period", PD_TYPE_NUMBER, get_sample_period,
	  "the period of each single sample; -s period groups by this",
	  "Period", .remedy = "totals have it only if made with -s period" },
	{ "ppid", PD_TYPE_NUMBER, get_ppid, "the process that started this one", "Parent Pid",
	  .remedy = "lines need their comm and fork lines for it" },
	{ "argv", PD_TYPE_TEXT, get_argv, "the arguments of the process, separated by spaces",
	  "Arguments", .remedy = "record with pd-record --argv, and keep the comm and fork lines" },
	{ "date", PD_TYPE_TEXT, pd_get_date, "the time of day, as ISO 8601 in UTC", "Date",
	  .remedy = "record with pd-record or perf record -k mono, and keep the #info lines" },
	{ "host", PD_TYPE_TEXT, pd_get_host, "the machine that the sample was recorded on", "Host",
	  .remedy = "keep the #info lines, or add it with pd-cat --label host=NAME" },
	{ "input", PD_TYPE_TEXT, pd_get_input, "the file that the sample was read from", "Input",
	  .remedy = "totals have it only if made with this key" },
	{ "buildid", PD_TYPE_TEXT, pd_get_buildid,
	  "the build-id of the file that contains the instruction",
	  "Build-id", .remedy = "it needs the mmap lines, or totals made with this key",
	  .traits = PD_OF_FRAME_ADDRESS },
	{ "parent", PD_TYPE_TEXT, NULL, NULL, "Parent", RECORDED },
	{ PD_STATE, PD_TYPE_UNDECLARED, NULL,
	  "for the off-cpu and wall events: running, blocked or preempted",
	  .remedy = "use -e off-cpu or -e wall", RECORDED },
	{ "parallelism", PD_TYPE_NUMBER, get_parallelism,
	  "how many threads were on a CPU at that time",
	  "Parallelism", "record with --latency, --switch-events or --off-cpu",
	  .needs = PD_NEED_PARALLELISM, RECORDED },
	{ "addr", PD_TYPE_ADDRESS, NULL, "the address of the data", RECORDED },
	{ "phys_addr", PD_TYPE_ADDRESS, NULL, "the physical address of the data", RECORDED },
	{ "data_src", PD_TYPE_ADDRESS, NULL,
	  "where the data came from, as the kernel's bit mask", RECORDED },
	{ "transaction", PD_TYPE_ADDRESS, NULL,
	  "why a transaction was aborted, as a bit mask", RECORDED },
	{ "weight", PD_TYPE_NUMBER, NULL, "a cost that the hardware measured", RECORDED },
	{ "weight2", PD_TYPE_NUMBER, NULL, "a second cost that the hardware measured", RECORDED },
	{ "weight3", PD_TYPE_NUMBER, NULL, "a third cost that the hardware measured", RECORDED },
	{ "cgroup", PD_TYPE_NUMBER, NULL, "the id of the thread's cgroup", RECORDED },
	{ "cgroup_path", PD_TYPE_TEXT, NULL, "the path of that cgroup",
	  .remedy = "record with --all-cgroups", RECORDED },
	{ "data_page_size", PD_TYPE_NUMBER, NULL, "the size of the data's page", RECORDED },
	{ "code_page_size", PD_TYPE_NUMBER, NULL, "the size of the instruction's page", RECORDED },
	{ "branches", PD_TYPE_TEXT, NULL, "the last branches taken, newest first", RECORDED },
	{ "addr_from", PD_TYPE_ADDRESS, pd_get_addr_from,
	  "with --branches: the address of the branch",
	  "Source Address", OF_BRANCH },
	{ "addr_to", PD_TYPE_ADDRESS, pd_get_addr_to, "with --branches: the address of the target",
	  "Target Address", OF_BRANCH },
	{ "dso_from", PD_TYPE_TEXT, pd_get_dso_from, "with --branches: the file of the branch",
	  "Source Object", OF_BRANCH },
	{ "dso_to", PD_TYPE_TEXT, pd_get_dso_to, "with --branches: the file of the target",
	  "Target Object", OF_BRANCH },
	{ "symbol_from", PD_TYPE_TEXT, pd_get_symbol_from,
	  "with --branches: the function of the branch",
	  "Source Symbol", .needs = PD_NEED_SYMBOL, OF_BRANCH },
	{ "symbol_to", PD_TYPE_TEXT, pd_get_symbol_to,
	  "with --branches: the function of the target",
	  "Target Symbol", .needs = FROM_FILES, OF_BRANCH },
	{ "srcline_from", PD_TYPE_TEXT, pd_get_srcline_from,
	  "with --branches: the source line of the branch",
	  "From Source:Line", .needs = PD_NEED_SRCLINE, OF_BRANCH },
	{ "srcline_to", PD_TYPE_TEXT, pd_get_srcline_to,
	  "with --branches: the source line of the target",
	  "To Source:Line", .needs = FROM_FILES, OF_BRANCH },
	{ "mispredict", PD_TYPE_TEXT, pd_get_mispredict,
	  "with --branches: whether it was mispredicted (Y, N or N/A)",
	  "Mispredicted", OF_BRANCH },
	{ "cycles", PD_TYPE_NUMBER, pd_get_cycles,
	  "with --branches: the cycles since the previous branch, or 0 if not counted", "Cycles", OF_BRANCH },
	{ "in_tx", PD_TYPE_TEXT, pd_get_in_tx,
	  "with --branches: whether it was in a transaction (Y or N)",
	  "In Transaction", OF_BRANCH },
	{ "abort", PD_TYPE_TEXT, pd_get_abort,
	  "with --branches: whether it aborted a transaction (Y or N)",
	  "Abort", OF_BRANCH },
	{ "mem", PD_TYPE_TEXT, pd_get_mem, "where the data was found, as in L1 hit",
	  "Memory Access", OF_MEMORY("data_src") },
	{ "snoop", PD_TYPE_TEXT, pd_get_snoop, "how other caches responded, as in HitM",
	  "Snoop", OF_MEMORY("data_src") },
	{ "tlb", PD_TYPE_TEXT, pd_get_tlb, "where the page's translation was found, as in L2 miss",
	  "TLB Access", OF_MEMORY("data_src") },
	{ "symbol_daddr", PD_TYPE_TEXT, pd_get_symbol_daddr, "the variable at the data's address",
	  "Data Symbol", .needs = PD_NEED_PLACES, OF_MEMORY("addr") },
	{ "symoff_daddr", PD_TYPE_TEXT, pd_get_symoff_daddr, "that variable and the offset in it",
	  "Data Symbol+Offset", .needs = PD_NEED_PLACES, OF_MEMORY("addr") },
	{ "dso_daddr", PD_TYPE_TEXT, pd_get_dso_daddr,
	  "the file that contains the data, or [heap], [stack] or anon",
	  "Data Object", .needs = PD_NEED_PLACES, OF_MEMORY("addr") },
	{ "dcacheline", PD_TYPE_ADDRESS, pd_get_dcacheline,
	  "the address of the data's 64-byte cache line",
	  "Data Cacheline", OF_MEMORY("addr") },
	{ "raw", PD_TYPE_TEXT, NULL, "raw sample data that has no known format, in hex", RECORDED },
	{ "trace", PD_TYPE_TEXT, NULL, "a tracepoint, formatted with its own print format",
	  .remedy = "only tracepoints have it, and lines have it only after pd-resolve --trace",
	  .needs = PD_NEED_TRACE, RECORDED },
	{ "iregs", PD_TYPE_TEXT, NULL, "the registers at the interrupt", RECORDED },
	{ "regs", PD_TYPE_TEXT, get_regs,
	  "the user-space registers; removed when the stack is unwound",
	  .needs = PD_NEED_FRAMES, RECORDED },
	{ "ustack", PD_TYPE_TEXT, get_ustack,
	  "the copy of the user stack in hex; removed when it is unwound",
	  .needs = PD_NEED_FRAMES, RECORDED },
	{ 0 },
};
/* clang-format on */
