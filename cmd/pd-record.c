/* pd-record: samples a command, running processes or whole CPUs into perf.data. */
#include "base/output.h"
#include "common/cli.h"
#include "record/branch_kinds.h"
#include "record/catalog.h"
#include "record/command.h"
#include "record/options.h"
#include "record/recorder.h"

#include <unistd.h>

enum {
	KEY_FILTER = CLI_FIRST_OWN_KEY,
	KEY_EXCLUDE_SELF,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_LIST,
	KEY_DRY_RUN,
	KEY_CALL_GRAPH,
	KEY_SAMPLE_CPU,
	KEY_DURATION,
	KEY_MAX_SIZE,
	KEY_SWITCH_OUTPUT,
	KEY_SWITCH_MAX_FILES,
	KEY_BUILDID_DIR,
	KEY_OFF_CPU,
	KEY_SWITCH_EVENTS,
	KEY_ARGV,
	KEY_LABEL,
	KEY_ALL_CGROUPS,
	KEY_ALWAYS_SO,
	MAX_COMPRESSION_LEVEL = 22,
};

static const struct argp_option options[] = {
	{ NULL, 0, NULL, 0, "What to sample:", 1 },
	{ "event", 'e', "EVENTS", 0,
	  "Sample these events (default: cycles, or cpu-clock if cycles is unavailable)", 0 },
	{ "filter", KEY_FILTER, "EXPR", 0, "Filter the preceding tracepoints in the kernel", 0 },
	{ "exclude-perf", KEY_EXCLUDE_SELF, NULL, 0,
	  "Exclude pd-record itself from the preceding tracepoints", 0 },
	{ "all-user", KEY_ALL_USER, NULL, 0, "Sample only user space, for every event", 0 },
	{ "all-kernel", KEY_ALL_KERNEL, NULL, 0, "Sample only the kernel, for every event", 0 },
	{ "freq", 'F', "HZ", 0, "Samples per second, or max (default: 4000)", 0 },
	{ "count", 'c', "PERIOD", 0, "Take one sample every PERIOD events", 0 },
	{ "off-cpu", KEY_OFF_CPU, NULL, 0, "Also record off-CPU time, with call stacks", 0 },
	{ "argv", KEY_ARGV, NULL, 0, "Record command-line arguments, which may contain secrets",
	  0 },
	{ "switch-events", KEY_SWITCH_EVENTS, NULL, 0, "Record context switches", 0 },
	{ "latency", KEY_SWITCH_EVENTS, NULL, 0, "Record context switches, for pd-hist --latency",
	  0 },
	{ "list", KEY_LIST, NULL, 0, "List the events that this machine offers", 0 },
	{ "dry-run", KEY_DRY_RUN, NULL, 0, "Only check the options; with -v, show the events", 0 },
	{ NULL, 0, NULL, 0, "What to store with each sample:", 2 },
	{ NULL, 'g', NULL, 0, "Record call stacks, using frame pointers", 0 },
	{ "call-graph", KEY_CALL_GRAPH, "HOW", 0,
	  "Record call stacks using fp, lbr or dwarf[,BYTES]", 0 },
	{ "branch-any", 'b', NULL, 0, "Record the most recently taken branches", 0 },
	{ "branch-filter", 'j', "KINDS", 0, "Record only some branches, such as any_call,u", 0 },
	{ "data", 'd', NULL, 0, "Record the data address", 0 },
	{ "weight", 'W', NULL, 0, "Record the cost, such as a load's latency", 0 },
	{ "sample-cpu", KEY_SAMPLE_CPU, NULL, 0, "Record the CPU number", 0 },
	{ "all-cgroups", KEY_ALL_CGROUPS, NULL, 0, "Record the cgroup and its path", 0 },
	{ "label", KEY_LABEL, "KEY=VALUE", 0, "Add your own field, such as service=api", 0 },
	{ "clockid", 'k', "CLOCK", 0, "Take timestamps from CLOCK (default: mono)", 0 },
	{ NULL, 0, NULL, 0, "Choosing a target (default: COMMAND):", 3 },
	{ "pid", 'p', "PIDS", 0, "Sample these running processes", 0 },
	{ "tid", 't', "TIDS", 0, "Sample these running threads", 0 },
	{ "uid", 'u', "USER", 0, "Sample the running processes of USER", 0 },
	{ "all-cpus", 'a', NULL, 0, "Sample the whole system", 0 },
	{ "cpu", 'C', "CPUS", 0, "Sample these CPUs, such as 0,2-5", 0 },
	{ "cgroup", 'G', "NAMES", 0,
	  "Sample these cgroups; several names are paired with several events in order", 0 },
	{ "no-inherit", 'i', NULL, 0, "Do not sample new threads and child processes", 0 },
	{ "delay", 'D', "MS", 0, "Discard the first MS milliseconds, or a time such as 5s", 0 },
	{ "duration", KEY_DURATION, "TIME", 0, "Stop after TIME, such as 30s or 5m", 0 },
	{ NULL, 0, NULL, 0, "Output:", 4 },
	{ "output", 'o', "FILE", 0, "Write FILE (default: standard output, or perf.data)", 0 },
	{ "compression-level", 'z', "N", OPTION_ARG_OPTIONAL,
	  "Compress with zstd at level N (default: 1)", 0 },
	{ "mmap-pages", 'm', "SIZE", 0,
	  "Size of each CPU's ring buffer, in pages or with a unit such as 8M", 0 },
	{ "max-size", KEY_MAX_SIZE, "SIZE", 0, "Stop once SIZE is written, such as 500M", 0 },
	{ "switch-output", KEY_SWITCH_OUTPUT, "WHEN", OPTION_ARG_OPTIONAL,
	  "Start a new file after a time (1m), a size (100M) or signal (SIGUSR2)", 0 },
	{ "switch-max-files", KEY_SWITCH_MAX_FILES, "N", 0, "Keep only the newest N rotated files",
	  0 },
	{ "buildid-dir", KEY_BUILDID_DIR, "DIR", 0,
	  "Copy sampled binaries to DIR (default: $PERF_BUILDID_DIR, then ~/.debug)", 0 },
	{ "no-buildid-cache", 'N', NULL, 0, "Do not copy binaries", 0 },
	/* perf's flags for what is always so here. */
	{ "timestamp", 'T', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "period", 'P', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "raw-samples", 'R', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "proc-map-timeout", KEY_ALWAYS_SO, "MS", OPTION_HIDDEN, NULL, 0 },
	{ "buildid-mmap", KEY_ALWAYS_SO, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "no-bpf-event", KEY_ALWAYS_SO, NULL, OPTION_HIDDEN, NULL, 0 },
	/* And one that gets another answer than in perf. */
	{ "no-buildid", 'B', NULL, OPTION_HIDDEN, NULL, 0 },
	{ 0 },
};

struct request {
	struct pd_recorder_options record;
	struct pd_diag diag; /* of the options, which are read before there is another */
	bool only_list, only_check;
};

static bool exclude_self(struct pd_event_specs *events, struct pd_diag *diag)
{
	PD_AUTO_FREE char *filter = pd_format("common_pid != %d", getpid());

	return pd_event_specs_filter(events, filter) ||
	       pd_fail_usage(diag, "--exclude-perf must follow the -e of a tracepoint");
}

static bool parse_valued_option(struct pd_recorder_options *record, int key, const char *value,
				struct pd_diag *diag)
{
	struct pd_text text = pd_text_of(value);

	switch (key) {
	case 'e':
		return pd_event_specs_parse(&record->events, text, diag);
	case KEY_FILTER:
		return pd_event_specs_filter(&record->events, value) ||
		       pd_fail_usage(diag, "--filter must follow the -e of a tracepoint");
	case 'F':
		record->sampling.frequency = pd_text_is(text, "max")
						     ? PD_MOST_FREQUENT
						     : cli_number("-F", value, 1, INT_MAX);
		return true;
	case 'c':
		record->sampling.period = cli_number("-c", value, 1, INT64_MAX);
		return true;
	case KEY_CALL_GRAPH:
		return pd_parse_call_graph(text, &record->sampling, diag);
	case KEY_LABEL:
		return pd_add_label(&record->labels, value, diag);
	case 'k':
		return pd_parse_clock(text, &record->clock, diag);
	case 'p':
	case 't':
		return pd_parse_task_ids(text, key == 'p' ? &record->pids : &record->tids, diag);
	case 'u':
		return pd_add_processes_of_user(value, &record->user_pids, diag);
	case 'C':
		return pd_parse_cpus(text, &record->cpus) ||
		       pd_fail_usage(diag, "-C: '%s' is not a list of CPUs such as 0,2-5", value);
	case 'G':
		pd_add_cgroups(record, value);
		return true;
	case KEY_DURATION:
		return (pd_parse_duration(text, &record->duration) && record->duration) ||
		       pd_fail_usage(diag, "--duration: '%s' is not a time such as 30s or 5m",
				     value);
	case 'D':
		return pd_parse_delay(text, &record->delay, diag);
	case KEY_MAX_SIZE:
		return (pd_parse_size(text, &record->max_size) && record->max_size) ||
		       pd_fail_usage(diag, "--max-size: '%s' is not a size such as 500M", value);
	case 'o':
		record->output = value;
		return *value || pd_fail_usage(diag, "-o: the name is empty");
	case 'z':
		record->compression_level = (int)cli_number("-z", value, 0, MAX_COMPRESSION_LEVEL);
		return true;
	case 'm':
		return pd_parse_ring_size(text, &record->ring_size, diag);
	case KEY_SWITCH_OUTPUT:
		return pd_parse_rotation(text, &record->rotation, diag);
	case KEY_SWITCH_MAX_FILES:
		record->rotation.max_files = cli_number("--switch-max-files", value, 1, INT_MAX);
		return true;
	case KEY_BUILDID_DIR:
		record->buildid_dir = value;
		return true;
	case 'j':
		return pd_parse_branch_kinds(text, &record->sampling, diag);
	default:
		return key == KEY_ALWAYS_SO;
	}
}

static bool parse_flag(struct request *request, int key)
{
	struct pd_recorder_options *record = &request->record;

	switch (key) {
	case KEY_LIST:
		return request->only_list = true;
	case KEY_DRY_RUN:
		return request->only_check = true;
	case 'g':
		record->sampling.call_graph = record->sampling.call_graph ?: PD_CALL_GRAPH_FP;
		return true;
	case 'd':
		return record->sample_address = true;
	case KEY_OFF_CPU:
		return record->off_cpu = true;
	case KEY_ALL_CGROUPS:
		return record->sample_cgroup = true;
	case KEY_ARGV:
		return record->keeps_arguments = true;
	case KEY_SWITCH_EVENTS:
		return record->switch_events = true;
	case KEY_SAMPLE_CPU:
		return record->sample_cpu = true;
	case 'a':
		return record->all_cpus = true;
	case 'i':
		return record->no_inherit = true;
	case 'z':
		record->compression_level = 1;
		return true;
	case KEY_SWITCH_OUTPUT:
		return record->rotation.on_signal = true;
	case KEY_EXCLUDE_SELF:
		return exclude_self(&record->events, &request->diag);
	case KEY_ALL_USER:
		return record->only_user = true;
	case KEY_ALL_KERNEL:
		return record->only_kernel = true;
	case 'W':
		return record->sample_weight = true;
	case 'b':
		return pd_parse_branch_kinds(PD_TEXT("any"), &record->sampling, &request->diag);
	case 'B':
	case 'N':
		return record->no_copies = true;
	default:
		return key == 'T' || key == 'P' || key == 'R' || key == KEY_ALWAYS_SO;
	}
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_ARG) {
		request->record.command = &state->argv[state->next - 1];
		state->next = state->argc;
		return 0;
	}
	bool is_taken = value ? parse_valued_option(&request->record, key, value, &request->diag)
			      : parse_flag(request, key);

	return is_taken || request->diag.failed ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct cli_command command = {
	.name = "pd-record",
	.arguments = "[--] [COMMAND...]",
	.help = "Sample a command, running processes or whole CPUs, and write perf.data."
		"\vExamples:\n"
		"  pd-record -g -o perf.data -- ./server\n"
		"  pd-record -g -p 4242 --duration 30s | pd-hist\n"
		"  pd-record -e sched:sched_switch -a -o sched.data -- sleep 5\n"
		"  pd-record -a -g -F 49 -z --switch-output=10m --switch-max-files 144",
	.options = options,
	.parse = parse_option,
};

static void list_events(const struct pd_event_sources *sources, struct pd_diag *diag)
{
	PD_AUTO(pd_output) output = NULL;

	if (!pd_output_open(&output, NULL, 0, diag))
		return;
	pd_put_catalog(&output->buf, sources, diag);
	pd_output_finish(output);
}

static int run(struct request *request, struct pd_diag *diag)
{
	struct pd_recorder_options *record = &request->record;

	if (request->diag.failed)
		(request->diag.bad_usage ? pd_fail_usage : pd_fail)(diag, "%s",
								    request->diag.failure);
	else if (request->only_list)
		list_events(&record->events.sources, diag);
	else if (request->only_check && pd_check_recorder_options(record, diag))
		pd_recorder_rehearse(record, diag);
	else if (pd_records_command(record) && !record->command)
		pd_fail_usage(diag, "nothing to record: give a command, -p, -t, -u, -a, -C or -G");
	else if (pd_check_recorder_options(record, diag))
		return pd_recorder_run(record, diag);
	return diag->failed ? PD_STATUS_RECORDER_FAILED : 0;
}

int main(int argc, char **argv)
{
	struct request request = {
		.record = { .events.sources.sysfs = getenv("SYSFS_PATH"),
			    .clock = CLOCK_MONOTONIC,
			    .command_line = argv },
	};
	struct cli *cli = cli_parse(&command, argc, argv, &request);
	int status = run(&request, &cli->diag);

	pd_recorder_options_release(&request.record);
	return cli_finish(cli) == CLI_BAD_USAGE ? CLI_BAD_USAGE : status;
}
