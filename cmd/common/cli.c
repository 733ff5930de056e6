#include "common/cli.h"

#include "base/clock.h"
#include "base/file.h"
#include "debuginfo/files/file_watch.h"
#include "format/perfdata/framer.h"
#include "format/perfdata/header.h"
#include "record/procfs.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define WAIT_FOR_PROGRESS PD_NANOSECONDS
#define PROGRESS_INTERVAL (PD_NANOSECONDS / 5)

enum {
	KEY_USAGE = 0x1000,
	KEY_BUILDID_DIR,
	KEY_SYMFS,
	KEY_KALLSYMS,
	KEY_DEBUGINFOD,
	KEY_INLINE,
	KEY_NO_DEMANGLE,
	KEY_MAX_STACK,
	KEY_STRICT,
	KEY_WHERE,
	KEY_SINCE,
	KEY_UNTIL,
	KEY_MERGE,
	KEY_DIFF,
	KEY_NO_DIFF,
};

enum {
	COMPRESSION_LEVEL = 3
};

static const struct argp_option input_options[] = {
	{ "input", 'i', "FILE", 0, "Read FILE; - is standard input", 0 },
	{ "merge", KEY_MERGE, NULL, 0, "Interleave the inputs by time", 0 },
	{ "jobs", 'j', "N", 0, "Use at most N threads (default: $PD_JOBS, or one for each CPU)",
	  0 },
	{ 0 },
};

static const struct argp_option output_options[] = {
	{ "output", 'o', "FILE", 0,
	  "Write to FILE, which is created only when the output is complete", 0 },
	{ 0 },
};

static const struct argp_option binary_options[] = {
	{ "binary", 'b', NULL, 0, "Write perf.data instead of lines", 0 },
	{ "compress", 'z', NULL, 0, "With -b, compress the output with zstd", 0 },
	{ 0 },
};

static const struct argp_option where_options[] = {
	{ "where", KEY_WHERE, "EXPR", 0,
	  "Keep only the samples for which EXPR is true; see pd-fields(7)", 0 },
	{ "since", KEY_SINCE, "DATE", 0,
	  "Keep only the samples from DATE on, such as '2026-12-25 14:00' or -10m", 0 },
	{ "until", KEY_UNTIL, "DATE", 0, "Keep only the samples before DATE", 0 },
	{ 0 },
};
static const struct argp_option folded_options[] = {
	{ "diff", KEY_DIFF, NULL, 0, "Folded stacks end in two numbers, before and after", 0 },
	{ "no-diff", KEY_NO_DIFF, NULL, 0, "Folded stacks end in one number", 0 },
	{ 0 },
};
static const struct argp_option symbol_options[] = {
	{ NULL, 0, NULL, 0, "Symbols:", 100 },
	{ "buildid-dir", KEY_BUILDID_DIR, "DIR", 0,
	  "Use this build-id directory (default: $PERF_BUILDID_DIR, then ~/.debug)", 0 },
	{ "symfs", KEY_SYMFS, "DIR", 0, "Look for recorded paths under DIR", 0 },
	{ "kallsyms", KEY_KALLSYMS, "FILE", 0,
	  "Read kernel symbols from this copy of /proc/kallsyms", 0 },
	{ "vmlinux", 'k', "FILE", 0, "Read kernel symbols from this ELF file", 0 },
	{ "debuginfod", KEY_DEBUGINFOD, NULL, 0, "Download missing files from $DEBUGINFOD_URLS",
	  0 },
	{ "inline", KEY_INLINE, NULL, 0, "Show inlined calls in call stacks", 0 },
	{ "no-demangle", KEY_NO_DEMANGLE, NULL, 0, "Do not demangle C++ and Rust symbols", 0 },
	{ "max-stack", KEY_MAX_STACK, "N", 0, "Keep only the innermost N frames of each call stack",
	  0 },
	{ "strict", KEY_STRICT, NULL, 0,
	  "Exit with status 3 if a binary is missing, has changed or cannot be checked", 0 },
	{ 0 },
};

static const struct argp_option general_options[] = {
	{ "verbose", 'v', NULL, 0, "Print more detail, and minor warnings too", -1 },
	{ "quiet", 'q', NULL, 0, "Do not print warnings or progress", 0 },
	{ "help", 'h', NULL, 0, "Show this help", 0 },
	{ "usage", KEY_USAGE, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "version", 'V', NULL, 0, "Show the version", 0 },
	{ 0 },
};

static struct cli this_cli;
static PD_VEC(const char *) paths;
static unsigned jobs;
static uint64_t next_progress;
static bool progress_is_shown;

static void clear_progress(void)
{
	if (progress_is_shown)
		fputs("\r\033[K", stderr);
	progress_is_shown = false;
}

static void show_progress(void *context, const char *what, uint64_t done, uint64_t total)
{
	uint64_t now = pd_clock_now(CLOCK_MONOTONIC);

	(void)context;
	if (now < next_progress)
		return;
	next_progress = now + PROGRESS_INTERVAL;
	/* Ending at the left margin lets whatever is printed next cover it. */
	if (total)
		fprintf(stderr, "\r%s: %.50s: %.0f%%\033[K\r", program_invocation_short_name, what,
			100.0 * (double)done / (double)total);
	else
		fprintf(stderr, "\r%s: %.50s: %" PRIu64 " MiB\033[K\r",
			program_invocation_short_name, what, done >> 20);
	progress_is_shown = true;
}

static void print(const char *message)
{
	clear_progress();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

static void say(void *context, enum pd_level level, const char *message)
{
	const struct cli *cli = context;

	if (level == PD_LOSS || (!cli->quiet && (level == PD_WARNING || cli->verbose)))
		print(message);
}

/* Threads may meet the same fatal fault. Only the first goes on, to report it and exit. */
static void stop_all_but_first(void)
{
	static atomic_flag is_ending = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&is_ending))
		pause();
}

void pd_out_of_memory(void)
{
	stop_all_but_first();
	print("out of memory");
	_exit(CLI_FAILED);
}

/* It ends the program, and the fault cannot have come from inside malloc. */
static _Noreturn void fail_naming_file_at(uintptr_t address)
{
	PD_LOCAL(pd_buf) maps = { 0 };
	struct pd_text path = PD_TEXT("a mapped file");
	struct pd_mmap_fields map;

	pd_read_file("/proc/self/maps", &maps);
	for (struct pd_text rest = pd_buf_text(&maps), line; pd_text_split(&rest, '\n', &line);)
		if (pd_parse_maps_line(line, &map) && address - map.start < map.length)
			path = map.path;
	stop_all_but_first();
	dprintf(STDERR_FILENO,
		"%s: %.*s: the file was truncated or became unreadable while in use\n",
		program_invocation_short_name, PD_TEXT_ARGS(path));
	_exit(CLI_FAILED);
}

/* What touching a mapped file gives once someone has truncated it. */
static void on_bus_error(int signal, siginfo_t *cause, void *context)
{
	(void)signal;
	(void)context;
	if (cause->si_code != BUS_ADRERR || !pd_absorb_bus_error(cause->si_addr))
		fail_naming_file_at((uintptr_t)cause->si_addr);
}

static void connect_messages(struct cli *cli)
{
	cli->diag.say = say;
	cli->diag.context = cli;
	if (!cli->quiet && isatty(STDERR_FILENO)) {
		cli->diag.progress = show_progress;
		next_progress = pd_clock_now(CLOCK_MONOTONIC) + WAIT_FOR_PROGRESS;
	}
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
		  NULL);
}

static _Noreturn void exit_after_printing(void)
{
	if (fflush(stdout) || ferror(stdout))
		pd_fail_errno(&this_cli.diag, "standard output: cannot write");
	exit(cli_finish(&this_cli));
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct pd_symbol_options *symbols = &this_cli.stream.inputs.symbols;

	switch (key) {
	case KEY_BUILDID_DIR:
		symbols->buildid_dir = value;
		return 0;
	case KEY_SYMFS:
		symbols->symfs = value;
		return 0;
	case KEY_KALLSYMS:
		symbols->kallsyms = value;
		return 0;
	case 'k':
		symbols->vmlinux = value;
		return 0;
	case KEY_DEBUGINFOD:
		symbols->debuginfod = true;
		return 0;
	case KEY_INLINE:
		symbols->inline_calls = true;
		return 0;
	case KEY_NO_DEMANGLE:
		symbols->no_demangle = true;
		return 0;
	case KEY_MAX_STACK:
		symbols->max_stack = cli_number("--max-stack", value, 1, UINT32_MAX);
		return 0;
	case KEY_STRICT:
		symbols->strict = true;
		return 0;
	case 'o':
		this_cli.output = value;
		return 0;
	case 'z':
		this_cli.to.compression_level = COMPRESSION_LEVEL;
		return 0;
	case 'b':
		this_cli.binary = true;
		return 0;
	case KEY_WHERE:
		PD_PUSH(this_cli.stream.select.expressions.list, value);
		return 0;
	case KEY_SINCE:
		this_cli.stream.select.since = value;
		return 0;
	case KEY_UNTIL:
		this_cli.stream.select.until = value;
		return 0;
	case KEY_DIFF:
	case KEY_NO_DIFF:
		this_cli.stream.inputs.folded_form =
			key == KEY_DIFF ? PD_FOLDED_DIFF : PD_FOLDED_PLAIN;
		return 0;
	case 'v':
		this_cli.verbose = true;
		return 0;
	case 'q':
		this_cli.quiet = true;
		return 0;
	case 'h':
	case KEY_USAGE:
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK);
		exit_after_printing();
	case 'V':
		printf("%s %s\n", program_invocation_short_name, PD_VERSION);
		exit_after_printing();
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

void cli_add_input(const char *path)
{
	PD_PUSH(paths, path);
}

static error_t parse_input(int key, char *value, struct argp_state *state)
{
	(void)state;
	if (key == KEY_MERGE)
		this_cli.stream.inputs.merges = true;
	else if (key == 'j')
		jobs = cli_number("--jobs", value, 1, PD_MAX_JOBS);
	else if (key == 'i' || key == ARGP_KEY_ARG)
		cli_add_input(value);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

/* A directory recording is named by its folder or by the file `data` in it. */
static bool is_part_of(const char *part, const char *recording)
{
	PD_AUTO_FREE char *file = realpath(part, NULL);
	PD_AUTO_FREE char *whole = realpath(recording, NULL);

	if (!file || !whole)
		return false;
	const char *name = strrchr(file, '/') + 1;
	PD_AUTO_FREE char *head = pd_format("%.*sdata", (int)(name - file), file);
	PD_AUTO_FREE char *head_in_whole = pd_format("%s/data", whole);
	bool is_ring = !fnmatch("data.+([0-9])", name, FNM_EXTMATCH);

	return !strcmp(head, head_in_whole)
		       ? is_ring || !strcmp(file, head)
		       : is_ring && !strcmp(head, whole) && pd_heads_directory(head);
}

static _Noreturn void refuse_output(void)
{
	cli_bad_usage("-o %s would replace the recording that is being read", this_cli.output);
}

/* Anything but perf.data in its place would be the end of a recording. */
static void protect_recordings(void)
{
	struct stat output, input;
	char magic[sizeof(uint64_t)];

	if (!this_cli.output)
		return;
	PD_EACH (path, paths)
		if (is_part_of(this_cli.output, *path))
			refuse_output();
	if (this_cli.binary)
		return;
	PD_AUTO_CLOSE int fd = pd_open_regular(this_cli.output, 0, &output);

	if (fd < 0 || read(fd, magic, sizeof(magic)) != sizeof(magic) ||
	    !pd_starts_as_perf_data((struct pd_text){ magic, sizeof(magic) }))
		return;
	PD_EACH (path, paths)
		if (!(strcmp(*path, "-") ? stat(*path, &input) : fstat(STDIN_FILENO, &input)) &&
		    pd_is_same_file(&input, &output))
			refuse_output();
}

static unsigned default_jobs(void)
{
	const char *given = getenv("PD_JOBS");

	return given && *given ? cli_number("PD_JOBS", given, 1, PD_MAX_JOBS) : pd_usable_cpus();
}

static bool is_pipe(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISFIFO(status.st_mode);
}

/*
 * Otherwise each block that goes through a pipe wakes a command that takes the CPU from the other,
 * and its caches with it. A policy that the user has chosen stays.
 */
static void take_long_turns(void)
{
	if ((is_pipe(STDIN_FILENO) || is_pipe(STDOUT_FILENO)) &&
	    sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
}

struct cli *cli_parse(const struct cli_command *command, int argc, char **argv, void *own)
{
	static const struct {
		unsigned taken_with;
		struct argp argp;
	} groups[] = {
		{ CLI_INPUTS, { .options = input_options, .parser = parse_input } },
		{ CLI_OUTPUT, { .options = output_options, .parser = parse_option } },
		{ CLI_BINARY, { .options = binary_options, .parser = parse_option } },
		{ CLI_WHERE, { .options = where_options, .parser = parse_option } },
		{ CLI_FOLDED, { .options = folded_options, .parser = parse_option } },
		{ CLI_SYMBOLS, { .options = symbol_options, .parser = parse_option } },
		{ 0, { .options = general_options, .parser = parse_option } },
	};
	struct argp_child children[PD_COUNT(groups) + 1] = { 0 }, *child = children;
	struct argp argp = { .options = command->options,
			     .parser = command->parse,
			     .args_doc = command->arguments,
			     .doc = command->help,
			     .children = children };

	for (size_t i = 0; i < PD_COUNT(groups); i++)
		if ((command->takes & groups[i].taken_with) == groups[i].taken_with)
			child++->argp = &groups[i].argp;
	argv[0] = program_invocation_short_name = (char *)command->name;
	argp_err_exit_status = CLI_BAD_USAGE;
	if (argp_parse(&argp, argc, argv, ARGP_NO_HELP | ARGP_IN_ORDER, NULL, own))
		pd_out_of_memory(); /* the only fault on which argp returns */

	this_cli.has_named_inputs = paths.count;
	if (!paths.count)
		PD_PUSH(paths, isatty(STDIN_FILENO) ? "perf.data" : "-");
	if (this_cli.to.compression_level && !this_cli.binary)
		cli_bad_usage("-z needs -b; to compress lines, pipe them into zstd");
	this_cli.to.has_several_inputs = paths.count > 1;
	protect_recordings();
	this_cli.stream.inputs.reads_on = command->takes & CLI_WHERE;
	this_cli.stream.inputs.paths = paths.items;
	this_cli.stream.inputs.path_count = paths.count;
	if (command->takes & CLI_INPUTS) {
		take_long_turns();
		this_cli.to.crew = this_cli.stream.inputs.crew =
			this_cli.stream.inputs.symbols.crew = pd_crew_new(jobs ?: default_jobs());
	}
	connect_messages(&this_cli);
	return &this_cli;
}

void cli_bad_usage(const char *format, ...)
{
	char message[sizeof(this_cli.diag.failure)];

	PD_PRINT_INTO(message, format);
	pd_fail_usage(&this_cli.diag, "%s", message);
	exit(cli_finish(&this_cli));
}

uint64_t cli_number(const char *option, const char *value, uint64_t least, uint64_t most)
{
	uint64_t number;

	if (!pd_parse_decimal(pd_text_of(value), &number) || number < least || number > most)
		cli_bad_usage("%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64, option,
			      value, least, most);
	return number;
}

enum cli_status cli_finish(struct cli *cli)
{
	cli_close_output(cli);
	clear_progress();
	if (!cli->diag.failed)
		return cli->diag.lost_input ? CLI_FAILED
		       : cli->diag.partial  ? CLI_PARTIAL
					    : CLI_COMPLETE;
	print(cli->diag.failure);
	return cli->diag.bad_usage ? CLI_BAD_USAGE : CLI_FAILED;
}
