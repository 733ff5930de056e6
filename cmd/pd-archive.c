#include "common/cli.h"
#include "store/archive/extract.h"
#include "store/archive/pack.h"
#include "store/prune.h"

enum {
	KEY_STORE = CLI_FIRST_OWN_KEY,
	KEY_PRUNE,
	KEY_SYMBOLS_ONLY,
	KEY_WITH_DATA,
	KEY_ALLOW_EMPTY,
	KEY_MAX_SIZE,
	KEY_MAX_AGE,
	KEY_DRY_RUN,
};

struct settings {
	int mode; /* the key of its option; 0 writes an archive */
	struct pd_pack_options pack;
	struct pd_prune_options prune;
};

static const struct argp_option options[] = {
	{ NULL, 0, NULL, 0, "Instead of writing an archive:", 1 },
	{ "extract", 'x', NULL, 0,
	  "Extract archives into the build-id directory, and their recording to the output file if one is given",
	  0 },
	{ "list", 't', NULL, 0, "Check archives and list their files as BUILDID PATH", 0 },
	{ "store", KEY_STORE, NULL, 0, "Copy the files into the build-id directory", 0 },
	{ "prune", KEY_PRUNE, NULL, 0,
	  "Shrink the build-id directory, removing the least recently used entries first", 0 },
	{ NULL, 0, NULL, 0, "What to pack:", 2 },
	{ "symbols-only", KEY_SYMBOLS_ONLY, NULL, 0, "Pack only what symbols and unwinding need",
	  0 },
	{ "with-data", KEY_WITH_DATA, NULL, 0, "Also pack the recordings, joined into one", 0 },
	{ "allow-empty", KEY_ALLOW_EMPTY, NULL, 0, "Accept empty input as an empty list", 0 },
	{ NULL, 0, NULL, 0, "With --prune:", 3 },
	{ "max-size", KEY_MAX_SIZE, "SIZE", 0, "Limit the directory to SIZE, such as 2G", 0 },
	{ "max-age", KEY_MAX_AGE, "TIME", 0, "Remove entries unused for TIME, such as 30d", 0 },
	{ "dry-run", KEY_DRY_RUN, NULL, 0, "Only list what would be removed", 0 },
	{ 0 },
};

/* It needs a unit: a bare 30, meant as days and taken as seconds, would empty the directory. */
static uint64_t parse_age(const char *value)
{
	uint64_t nanoseconds;

	if (!pd_parse_duration(pd_text_of(value), &nanoseconds) ||
	    (nanoseconds && !strpbrk(value, "smhd")))
		cli_bad_usage("--max-age: '%s' is not a time such as 12h or 30d", value);
	return nanoseconds;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct settings *settings = state->input;

	switch (key) {
	case 'x':
	case 't':
	case KEY_STORE:
	case KEY_PRUNE:
		if (settings->mode && settings->mode != key)
			cli_bad_usage("give only one of --extract, --list, --store and --prune");
		settings->mode = key;
		return 0;
	case KEY_SYMBOLS_ONLY:
		settings->pack.symbols_only = true;
		return 0;
	case KEY_WITH_DATA:
		settings->pack.with_data = true;
		return 0;
	case KEY_ALLOW_EMPTY:
		settings->pack.allow_empty = true;
		return 0;
	case KEY_MAX_SIZE:
		if (!pd_parse_size(pd_text_of(value), &settings->prune.max_bytes))
			cli_bad_usage("--max-size: '%s' is not a size such as 500M or 2G", value);
		return 0;
	case KEY_MAX_AGE:
		settings->prune.max_nanoseconds = parse_age(value);
		return 0;
	case KEY_DRY_RUN:
		settings->prune.dry_run = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct cli_command command = {
	.name = "pd-archive",
	.arguments = "[LIST|RECORDING...]\n-x|-t [ARCHIVE...]\n--store [LIST|RECORDING...]\n"
		     "--prune [--max-size SIZE] [--max-age TIME]",
	.help = "Pack the binaries that a recording needs into a .tar.gz, or manage the build-id "
		"directory.\v"
		"Examples:\n"
		"  pd-archive perf.data -o symbols.tar.gz\n"
		"  pd-archive -x symbols.tar.gz\n"
		"  pd-archive --symbols-only --with-data perf.data -o all.tar.gz\n"
		"  pd-archive -x all.tar.gz -o perf.data\n"
		"  pd-buildids -H --missing perf.data |\n"
		"      ssh web1 pd-archive --allow-empty | pd-archive -x\n"
		"  pd-archive --prune --max-size 2G --max-age 30d",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS,
	.options = options,
	.parse = parse_option,
};

static void check_usage(const struct cli *cli, const struct settings *settings)
{
	const struct pd_prune_options *prune = &settings->prune;
	bool has_limit = prune->max_bytes != UINT64_MAX || prune->max_nanoseconds != UINT64_MAX;
	const char *directory = cli->stream.inputs.symbols.buildid_dir;
	bool packs = !settings->mode || settings->mode == KEY_STORE;

	if (settings->mode != KEY_PRUNE && (has_limit || prune->dry_run))
		cli_bad_usage("--max-size, --max-age and --dry-run can be used only with --prune");
	if (settings->mode == KEY_PRUNE && !has_limit)
		cli_bad_usage("--prune needs --max-size, --max-age or both");
	if (settings->mode == KEY_PRUNE && cli->has_named_inputs)
		cli_bad_usage("--prune takes no file; name the directory with --buildid-dir");
	/* As from a variable that is not set: ~/.debug must not be changed in its place. */
	if (settings->mode && directory && !*directory)
		cli_bad_usage("--buildid-dir: the name is empty");
	if (!packs && (settings->pack.symbols_only || settings->pack.allow_empty))
		cli_bad_usage(
			"--symbols-only and --allow-empty can be used only when writing an archive, "
			"or with --store");
	if (settings->pack.with_data && settings->pack.allow_empty)
		cli_bad_usage(
			"--with-data needs a recording, so it cannot be combined with --allow-empty");
	if (settings->mode && settings->pack.with_data)
		cli_bad_usage(
			"--with-data can be used only when writing an archive; to extract the recording, use -x -o FILE");
	if (settings->mode == KEY_STORE && cli->output)
		cli_bad_usage("--store does not take -o; name the directory with --buildid-dir");
}

static bool open_binary_output(struct cli *cli, struct pd_output **output)
{
	return pd_output_open(output, cli->output, 0600, &cli->diag) &&
	       (!(*output)->is_terminal ||
		pd_fail_usage(&cli->diag, "will not write binary to a terminal; give -o FILE"));
}

static bool write_archive(struct cli *cli, const struct settings *settings)
{
	PD_AUTO(pd_output) output = NULL;

	return open_binary_output(cli, &output) &&
	       pd_pack(&cli->stream.inputs, &settings->pack, output) && pd_output_finish(output);
}

static bool extract_all(struct cli *cli, struct pd_extraction *extraction)
{
	for (size_t i = 0; i < cli->stream.inputs.path_count; i++)
		if (!pd_extract(extraction, cli->stream.inputs.paths[i], &cli->diag))
			return false;
	return true;
}

static bool extract(struct cli *cli, const char *root, struct pd_build_list *builds)
{
	PD_AUTO(pd_output) recording = NULL;

	if (cli->output && !open_binary_output(cli, &recording))
		return false;
	struct pd_extraction extraction = { .root = root,
					    .builds = builds,
					    .recording = recording };

	if (!extract_all(cli, &extraction) || !recording)
		return !cli->diag.failed;
	if (!extraction.recording_count)
		return pd_fail(&cli->diag,
			       "%s: not written: the archive has no recording; "
			       "pack one with --with-data",
			       recording->name);
	return pd_output_finish(recording);
}

static bool list(struct cli *cli, struct pd_build_list *builds)
{
	PD_AUTO(pd_output) output = NULL;

	if (!pd_output_open(&output, cli->output, 0666, &cli->diag) ||
	    !extract_all(cli, &(struct pd_extraction){ .checks_only = true, .builds = builds }))
		return false;
	pd_build_list_sort(builds);
	return pd_build_list_write(builds, output) && pd_output_finish(output);
}

static void note_removal(void *context, const struct pd_build_id *id, struct pd_text path)
{
	struct pd_build_list *builds = context;

	pd_build_list_add(builds, id, pd_intern(builds->names, path));
}

static bool prune(struct cli *cli, const char *root, struct pd_prune_options limits,
		  struct pd_build_list *builds)
{
	PD_AUTO(pd_output) output = NULL;

	limits.on_removal = note_removal;
	limits.context = builds;
	if (!limits.dry_run && !cli->output)
		return pd_store_prune(root, &limits, &cli->diag);
	return pd_output_open(&output, cli->output, 0666, &cli->diag) &&
	       pd_store_prune(root, &limits, &cli->diag) && pd_build_list_write(builds, output) &&
	       pd_output_finish(output);
}

static bool run(struct cli *cli, const struct settings *settings)
{
	PD_AUTO_FREE char *root = pd_store_root(cli->stream.inputs.symbols.buildid_dir);
	PD_AUTO(pd_names) names = pd_names_new();
	PD_LOCAL(pd_build_list) builds = { .names = names };

	switch (settings->mode) {
	case 'x':
		return extract(cli, root, &builds);
	case 't':
		return list(cli, &builds);
	case KEY_STORE:
		return pd_pack_into_store(&cli->stream.inputs, &settings->pack, root, &cli->diag);
	case KEY_PRUNE:
		return prune(cli, root, settings->prune, &builds);
	default:
		return write_archive(cli, settings);
	}
}

int main(int argc, char **argv)
{
	struct settings settings = { .prune = { .max_bytes = UINT64_MAX,
						.max_nanoseconds = UINT64_MAX } };
	struct cli *cli = cli_parse(&command, argc, argv, &settings);

	check_usage(cli, &settings);
	run(cli, &settings);
	return cli_finish(cli);
}
