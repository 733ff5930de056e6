#include "record/options.h"

#include <pwd.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_RING_SIZE = 1 << 30
};

/* Blanks and newlines separate too, so that the output of pidof and pgrep can be given. */
bool pd_parse_task_ids(struct pd_text text, struct pd_numbers *ids, struct pd_diag *diag)
{
	size_t known = ids->count;
	uint64_t id;

	for (struct pd_text lines = text, line; pd_text_split(&lines, '\n', &line);) {
		for (struct pd_text item; pd_text_split(&line, ',', &item);) {
			for (struct pd_text word; (word = pd_take_word(&item)).length;) {
				if (!pd_parse_decimal(word, &id) || !id || id > INT_MAX)
					return pd_fail_usage(diag,
							     "'%.*s' is not a process or thread id",
							     PD_TEXT_ARGS(word));
				PD_PUSH(*ids, id);
			}
		}
	}
	if (ids->count == known)
		return pd_fail_usage(diag, "the list of processes or threads is empty");
	pd_numbers_sort(ids);
	return true;
}

static bool find_user(const char *name, uint64_t *uid)
{
	struct passwd entry, *found = NULL;
	char strings[16 << 10];

	getpwnam_r(name, &entry, strings, sizeof(strings), &found);
	if (found)
		*uid = found->pw_uid;
	return found || pd_parse_decimal(pd_text_of(name), uid);
}

bool pd_add_processes_of_user(const char *user, struct pd_numbers *pids, struct pd_diag *diag)
{
	PD_LOCAL(pd_numbers) everyone = pd_list_tasks(0);
	size_t known = pids->count;
	struct stat status;
	uint64_t uid;

	if (!find_user(user, &uid))
		return pd_fail_usage(diag, "-u: there is no user '%s'", user);
	PD_EACH (pid, everyone) {
		PD_AUTO_FREE char *folder = pd_format("/proc/%d", *pid);

		if (*pid != getpid() && !stat(folder, &status) && status.st_uid == uid)
			PD_PUSH(*pids, *pid);
	}
	return pids->count > known || pd_fail(diag, "-u: %s has no processes", user);
}

static bool starts_in_any_case(struct pd_text text, const char *prefix)
{
	return text.length >= strlen(prefix) && !strncasecmp(text.bytes, prefix, strlen(prefix));
}

bool pd_parse_clock(struct pd_text text, clockid_t *clock, struct pd_diag *diag)
{
	static const struct {
		char name[16];
		clockid_t id;
	} clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", CLOCK_REALTIME },
		{ "real", CLOCK_REALTIME },
		{ "boottime", CLOCK_BOOTTIME },
		{ "boot", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
	};
	struct pd_text name =
		pd_text_after(text, starts_in_any_case(text, "CLOCK_") * strlen("CLOCK_"));
	uint64_t number;
	bool is_number = pd_parse_decimal(text, &number);

	for (size_t i = 0; i < PD_COUNT(clocks); i++) {
		*clock = clocks[i].id;
		if (is_number ? number == (uint64_t)*clock
			      : name.length == strlen(clocks[i].name) &&
					starts_in_any_case(name, clocks[i].name))
			return true;
	}
	return pd_fail_usage(diag, "-k: '%.*s' is not mono, raw, real, boot or tai",
			     PD_TEXT_ARGS(text));
}

bool pd_parse_ring_size(struct pd_text text, uint64_t *size, struct pd_diag *diag)
{
	uint64_t wanted, page = getpagesize();
	uint64_t unit = pd_parse_decimal(text, &wanted) ? page : 1;

	if (!pd_parse_size(text, &wanted) || !wanted || wanted > MAX_RING_SIZE / unit)
		return pd_fail_usage(diag, "-m: '%.*s' is not a number of pages or a size up to 1G",
				     PD_TEXT_ARGS(text));
	for (*size = page; *size < wanted * unit;)
		*size *= 2;
	return true;
}

bool pd_parse_delay(struct pd_text text, uint64_t *delay, struct pd_diag *diag)
{
	bool has_unit = text.length && text.bytes[text.length - 1] >= 'a';
	PD_AUTO_FREE char *time = pd_format("%.*s%s", PD_TEXT_ARGS(text), has_unit ? "" : "ms");

	return pd_parse_duration(pd_text_of(time), delay) ||
	       pd_fail_usage(diag,
			     "-D: '%.*s' is not a number of milliseconds or a time such as 5s",
			     PD_TEXT_ARGS(text));
}

/* As in perf, the case of the unit tells minutes from megabytes. */
static bool parse_trigger(struct pd_text text, struct pd_rotation *rotation)
{
	char unit = text.length ? text.bytes[text.length - 1] : '0';

	if (pd_text_is(text, "signal"))
		return rotation->on_signal = true;
	if (unit >= 'a')
		return pd_parse_duration(text, &rotation->nanoseconds) &&
		       rotation->nanoseconds >= PD_NANOSECONDS / 100;
	return unit >= 'A' && pd_parse_size(text, &rotation->bytes) && rotation->bytes;
}

bool pd_parse_rotation(struct pd_text text, struct pd_rotation *rotation, struct pd_diag *diag)
{
	for (struct pd_text item; pd_text_split(&text, ',', &item);)
		if (!parse_trigger(pd_without_blanks(item), rotation))
			return pd_fail_usage(
				diag,
				"--switch-output: '%.*s' is not signal, a time from 10ms "
				"up (s, m, h, d) or a size (B, K, M, G)",
				PD_TEXT_ARGS(item));
	return true;
}

void pd_add_cgroups(struct pd_recorder_options *options, const char *names)
{
	PD_AUTO_FREE char *earlier = options->cgroups;

	options->cgroups = earlier ? pd_format("%s,%s", earlier, names) : pd_format("%s", names);
}

bool pd_check_recorder_options(const struct pd_recorder_options *options, struct pd_diag *diag)
{
	if (options->sampling.period && options->sampling.frequency)
		return pd_fail_usage(diag, "give -F or -c, not both");
	if (options->only_user && options->only_kernel)
		return pd_fail_usage(diag, "give --all-user or --all-kernel, not both");
	if (options->pids.count && options->tids.count)
		return pd_fail_usage(diag, "give -p or -t, not both");
	if (options->user_pids.count && (options->pids.count || options->tids.count))
		return pd_fail_usage(diag, "-u cannot be used with -p or -t");
	if (pd_attaches(options) && options->cgroups)
		return pd_fail_usage(diag,
				     "-G records whole CPUs, and cannot be used with -p, -t or -u");
	if (options->rotation.max_files && !pd_rotates(&options->rotation))
		return pd_fail_usage(diag, "--switch-max-files needs --switch-output");
	if (pd_attaches(options) && options->all_cpus)
		pd_say(diag, PD_WARNING, "-p, -t and -u override -a");
	return true;
}

void pd_recorder_options_release(struct pd_recorder_options *options)
{
	pd_event_specs_release(&options->events);
	pd_numbers_release(&options->pids);
	pd_numbers_release(&options->tids);
	pd_numbers_release(&options->user_pids);
	pd_numbers_release(&options->cpus);
	free(options->cgroups);
	free(options->labels.items);
}
