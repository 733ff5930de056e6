#include "record/attrs.h"

#include "record/branch_kinds.h"
#include "record/privilege.h"
#include "record/probes.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	DEFAULT_FREQUENCY = 4000,
	TRAILER_FIELDS =
		PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
	OPEN_CALLS = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
		     PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
		     PERF_SAMPLE_BRANCH_HW_INDEX,
};

/* The registers that unwinding may need, as far as the kernel gives them, and one of them. */
#if defined(__x86_64__)
#define USER_REGISTERS UINT64_C(0xff0fff)
#define STACK_POINTER (UINT64_C(1) << 7)
#elif defined(__i386__)
#define USER_REGISTERS UINT64_C(0xfff)
#define STACK_POINTER (UINT64_C(1) << 7)
#elif defined(__aarch64__)
#define USER_REGISTERS UINT64_C(0x1ffffffff)
#define STACK_POINTER (UINT64_C(1) << 31)
#elif defined(__arm__)
#define USER_REGISTERS UINT64_C(0xffff)
#define STACK_POINTER (UINT64_C(1) << 13)
#else
#define USER_REGISTERS UINT64_C(0)
#define STACK_POINTER UINT64_C(0)
#endif

static uint64_t allowed_frequency(uint64_t wanted, struct pd_diag *diag)
{
	uint64_t most = pd_kernel_setting("perf_event_max_sample_rate", DEFAULT_FREQUENCY);

	if (wanted > most && wanted != PD_MOST_FREQUENT)
		pd_say(diag, PD_WARNING,
		       "sampling at %" PRIu64 " Hz, not %" PRIu64 "; to allow more, %srun: "
		       "sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
		       most, wanted, pd_as_root(), wanted);
	return PD_MIN(wanted, most);
}

static void set_rate(struct pd_event_spec *event, const struct pd_sampling *shared,
		     struct pd_diag *diag)
{
	const struct pd_sampling *own = &event->sampling;
	struct pd_sampling rate = own->period || own->frequency ? *own : *shared;
	struct perf_event_attr *attr = &event->attr;

	if (!rate.period && !rate.frequency &&
	    (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT))
		rate.period = 1;
	attr->freq = !rate.period;
	attr->sample_period =
		rate.period ?: allowed_frequency(rate.frequency ?: DEFAULT_FREQUENCY, diag);
	/* Asked for the period, the kernel samples every software event, whatever the period is. */
	if (attr->freq || (attr->type == PERF_TYPE_TRACEPOINT && rate.period == 1))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static bool set_call_graph(struct pd_event_spec *event, const struct pd_sampling *shared,
			   struct pd_diag *diag)
{
	enum pd_call_graph kind = event->sampling.call_graph ?: shared->call_graph;
	struct perf_event_attr *attr = &event->attr;

	if (kind && kind != PD_CALL_GRAPH_NONE)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
#ifdef __aarch64__
	/* A leaf function need not save its caller's address, which is then only in x30. */
	if (kind == PD_CALL_GRAPH_FP) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = UINT64_C(1) << 30;
	}
#endif
	if (kind != PD_CALL_GRAPH_DWARF)
		return true;
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = USER_REGISTERS;
	attr->sample_stack_user = event->sampling.stack_size ?: shared->stack_size;
	attr->exclude_callchain_user = 1;
	return attr->sample_regs_user ||
	       pd_fail_usage(diag, "dwarf call graphs need an x86 or Arm machine; use -g");
}

static bool set_branches(struct pd_event_spec *event, const struct pd_sampling *shared,
			 struct pd_diag *diag)
{
	const struct pd_sampling *own = &event->sampling;
	struct perf_event_attr *attr = &event->attr;

	attr->branch_sample_type =
		pd_branch_sample_type((own->says_branches ? own : shared)->branches);
	if ((own->call_graph ?: shared->call_graph) == PD_CALL_GRAPH_LBR) {
		if (attr->branch_sample_type)
			return pd_fail_usage(
				diag,
				"%s: the PMU records either branches (-b, -j) or a call stack "
				"(lbr), not both; use -g with branches",
				event->name);
		if (attr->exclude_user)
			return pd_fail_usage(
				diag,
				"%s: lbr call graphs cover only user space, which this event "
				"excludes; use -g",
				event->name);
		attr->branch_sample_type = OPEN_CALLS;
	}
	if (attr->branch_sample_type)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	return true;
}

/* With :S a group's members only count, and share the samples of their leader. */
static void set_reading(struct pd_event_spec *event, const struct pd_recorder_options *options)
{
	const struct pd_event_spec *leader = &options->events.all.items[event->leader];
	struct perf_event_attr *attr = &event->attr;

	if (!leader->reads_counters)
		return;
	attr->sample_type |= PERF_SAMPLE_READ;
	attr->read_format |= PERF_FORMAT_ID | (leader->group ? PERF_FORMAT_GROUP : 0);
	/* Readers take an inherited counter for one in each thread, which a CPU's is not. */
	attr->inherit &= !pd_records_cpus(options);
	if (event == leader)
		return;
	attr->freq = 0;
	attr->sample_period = 0;
	attr->sample_type = leader->attr.sample_type;
	attr->sample_regs_user = leader->attr.sample_regs_user;
	attr->sample_stack_user = leader->attr.sample_stack_user;
	attr->branch_sample_type = pd_attr_lacks_pmu(attr) ? 0 : leader->attr.branch_sample_type;
	if (!attr->branch_sample_type)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
}

static void lay_out(struct pd_event_spec *event)
{
	event->layout.attr = event->attr;
	pd_event_lay_out(&event->layout);
}

/* Whether both the entry to its function and the return are recorded. */
static bool has_partner(const struct pd_event_spec *event, const struct pd_event_specs *list)
{
	PD_EACH (other, list->all)
		if (pd_is_probe(event) && pd_is_probe(other) &&
		    (event->probe.kind == PD_PROBE_RETURN) !=
			    (other->probe.kind == PD_PROBE_RETURN) &&
		    event->attr.probe_offset == other->attr.probe_offset &&
		    !strcmp(event->probe.path, other->probe.path))
			return true;
	return false;
}

static uint64_t shared_fields(const struct pd_recorder_options *options)
{
	uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	if (options->sample_cpu || pd_records_cpus(options))
		fields |= PERF_SAMPLE_CPU;
	PD_EACH (event, options->events.all)
		if (event->attr.type == PERF_TYPE_TRACEPOINT)
			fields |= PERF_SAMPLE_CPU;
	if (options->events.all.count > 1 || options->pids.count || options->user_pids.count)
		fields |= PERF_SAMPLE_IDENTIFIER;
	if (options->sample_address)
		fields |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	if (options->sample_cgroup)
		fields |= PERF_SAMPLE_CGROUP;
	if (options->sample_weight)
		fields |= PERF_SAMPLE_WEIGHT;
	return fields;
}

static void set_common(struct perf_event_attr *attr, const struct pd_recorder_options *options)
{
	attr->size = PD_MIN(sizeof(*attr), (size_t)PD_PORTABLE_ATTR_SIZE);
	attr->use_clockid = 1;
	attr->clockid = options->clock;
	attr->sample_id_all = 1;
	attr->read_format = PERF_FORMAT_LOST;
}

static bool add_wait_starts(struct pd_recorder_options *options, struct pd_diag *diag)
{
	options->sample_cpu |= options->cpus.count;
	options->sampling.call_graph = options->sampling.call_graph ?: PD_CALL_GRAPH_FP;
	/* Only a clock's periods add up with waits. */
	return (options->events.all.count ||
		pd_event_specs_parse(&options->events, PD_TEXT("cpu-clock"), diag)) &&
	       pd_event_specs_parse(
		       &options->events,
		       PD_TEXT("context-switches/period=1,name=" PD_WAIT_START ",branch_type=no/"),
		       diag);
}

bool pd_complete_attrs(struct pd_recorder_options *options, struct pd_diag *diag)
{
	struct pd_event_specs *list = &options->events;

	if (options->off_cpu && !add_wait_starts(options, diag))
		return false;
	if (!list->all.count) {
		if (!pd_event_specs_parse(list, PD_TEXT("cycles"), diag))
			return false;
		list->all.items->wants_most_precise = list->all.items->is_default = true;
	}
	if (options->sampling.frequency)
		options->sampling.frequency = allowed_frequency(options->sampling.frequency, diag);
	uint64_t fields = shared_fields(options);

	PD_EACH (event, list->all) {
		struct perf_event_attr *attr = &event->attr;

		set_common(attr, options);
		if (options->only_user || options->only_kernel) {
			attr->exclude_kernel = options->only_user;
			attr->exclude_user = options->only_kernel;
		}
		attr->sample_type = fields;
		if (attr->type == PERF_TYPE_TRACEPOINT)
			attr->sample_type |= PERF_SAMPLE_RAW;
		if (event->wants_most_precise && attr->type != PERF_TYPE_SOFTWARE)
			attr->precise_ip = 3;
		attr->inherit = !options->tids.count && !options->no_inherit;
		/* A thread born just as an event is enabled may inherit it disabled, for good. */
		attr->disabled = event == &list->all.items[event->leader] && !pd_attaches(options);
		attr->enable_on_exec = attr->disabled && pd_records_command(options);
		if (event->probe.kind == PD_PROBE_RETURN && event->probe.may_throw)
			pd_say(diag, PD_WARNING,
			       "%s: an exception or panic that unwinds through a return probe "
			       "terminates the program",
			       event->name);
		set_rate(event, &options->sampling, diag);
		if (!set_call_graph(event, &options->sampling, diag) ||
		    !set_branches(event, &options->sampling, diag))
			return false;
		/* After a longjmp, nothing else tells which of a function's calls returns. */
		if (STACK_POINTER != 0 && has_partner(event, list)) {
			attr->sample_type |= PERF_SAMPLE_REGS_USER;
			attr->sample_regs_user |= STACK_POINTER;
		}
		set_reading(event, options);
		lay_out(event);
	}
	/* Each event that has the bit would get its own copy of every switch. */
	list->all.items[options->off_cpu ? list->all.count - 1 : 0].attr.context_switch =
		options->off_cpu || options->switch_events;
	return true;
}

struct perf_event_attr pd_idle_attr(const struct pd_recorder_options *options)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.exclude_kernel = 1,
					.exclude_hv = 1 };

	set_common(&attr, options);
	attr.read_format = 0;
	return attr;
}

struct pd_event_spec pd_tracking_event(const struct pd_recorder_options *options)
{
	struct pd_event_spec event = { .attr = pd_idle_attr(options), .name = "dummy" };
	struct perf_event_attr *attr = &event.attr;

	set_common(attr, options);
	attr->sample_type = shared_fields(options) & TRAILER_FIELDS;
	attr->inherit = 1;
	attr->disabled = attr->enable_on_exec = pd_records_command(options);
	attr->mmap = attr->mmap2 = attr->build_id = 1;
	attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
	attr->cgroup = options->sample_cgroup;
	attr->mmap_data = options->sample_address;
	/* perf's unwinder needs the start of each file, which is not mapped as code. */
	PD_EACH (sampled, options->events.all)
		attr->mmap_data |= !!(sampled->attr.sample_type & PERF_SAMPLE_STACK_USER);
	return event;
}

static void rename_event(struct pd_event_spec *event, char *name, struct pd_arena *texts)
{
	event->name = pd_arena_copy(texts, name, strlen(name));
	free(name);
}

static bool use_clock_for_cycles(struct pd_event_spec *event, struct pd_arena *texts)
{
	struct perf_event_attr *attr = &event->attr;
	size_t length = strcspn(event->name, ":/");
	struct pd_text head = { event->name, length };

	if (attr->type != PERF_TYPE_HARDWARE || attr->config != PERF_COUNT_HW_CPU_CYCLES ||
	    attr->branch_sample_type)
		return false;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = 0;
	event->lost_cycles = true;
	if (pd_text_is(head, "cycles") || pd_text_is(head, "cpu-cycles"))
		rename_event(event, pd_format("cpu-clock%s", event->name + length), texts);
	return true;
}

static bool leave_out_kernel(struct pd_event_spec *event, struct pd_arena *texts)
{
	const char *name = event->name;
	bool has_modifiers = strchr(name, '/') ||
			     strchr(name, ':') != (event->tracepoint ? strrchr(name, ':') : NULL);

	if (event->attr.type == PERF_TYPE_BREAKPOINT)
		has_modifiers = pd_text_ends(pd_text_of(name), PD_TEXT("/"));
	if (event->attr.exclude_kernel || event->attr.exclude_user ||
	    pd_kernel_setting("perf_event_paranoid", 2) < 2)
		return false;
	event->attr.exclude_kernel = event->attr.exclude_hv = 1;
	event->lost_kernel = true;
	rename_event(event, pd_format("%s%su", name, has_modifiers ? "" : ":"), texts);
	return true;
}

/* What an older kernel or a simpler PMU lacks, newest first. */
static bool drop_optional_bit(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST)
		attr->read_format ^= PERF_FORMAT_LOST;
	else if (attr->branch_sample_type == OPEN_CALLS)
		attr->branch_sample_type ^= PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->build_id)
		attr->build_id = 0;
	else if (attr->ksymbol)
		attr->ksymbol = 0;
	else if (attr->exclude_guest)
		attr->exclude_guest = 0;
	else
		return false;
	return true;
}

bool pd_fall_back(struct pd_event_spec *event, int error, struct pd_arena *texts)
{
	if (error == EACCES || error == EPERM)
		return !pd_is_probe(event) && leave_out_kernel(event, texts);
	if (error != EINVAL && error != EOPNOTSUPP && error != ENOENT && error != ENXIO &&
	    error != ENODEV)
		return false;
	if (event->wants_most_precise && event->attr.precise_ip) {
		event->attr.precise_ip--;
		return true;
	}
	if (error == EINVAL) {
		bool has_dropped = drop_optional_bit(&event->attr);

		lay_out(event);
		return has_dropped;
	}
	return (error != EOPNOTSUPP || !event->attr.precise_ip) &&
	       use_clock_for_cycles(event, texts);
}

int pd_open_attr(struct perf_event_attr *attr, int pid, int cpu, int group_fd, unsigned flags)
{
	/* Newer kernels refuse an ordinary user a call chain that does not say so too. */
	attr->exclude_callchain_kernel =
		attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN;
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd,
			    flags | PERF_FLAG_FD_CLOEXEC);
}

static void put_field(struct pd_buf *line, const char *name, uint64_t value)
{
	if (value)
		pd_putf(line, value < 10 ? " %s=%" PRIu64 : " %s=%#" PRIx64, name, value);
}

void pd_describe_attr(const struct pd_event_spec *event, struct pd_diag *diag)
{
	const struct perf_event_attr *attr = &event->attr;
	PD_LOCAL(pd_buf) line = { 0 };

	pd_putf(&line, "type=%" PRIu32 " %s=%" PRIu64, attr->type, attr->freq ? "freq" : "period",
		(uint64_t)attr->sample_period);
#define PUT(field) put_field(&line, #field, attr->field)
	PUT(config), PUT(config1), PUT(config2), PUT(sample_type), PUT(pinned), PUT(exclusive);
	PUT(exclude_user), PUT(exclude_kernel), PUT(exclude_hv), PUT(exclude_idle);
	PUT(context_switch), PUT(precise_ip), PUT(exclude_host), PUT(exclude_guest);
	PUT(sample_regs_user), PUT(sample_stack_user), PUT(branch_sample_type), PUT(bp_type);
#undef PUT
	pd_say(diag, PD_DETAIL, "event %s: %s", event->name, pd_buf_string(&line));
}
