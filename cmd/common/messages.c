#include "common/messages.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
	FIRST_PROGRESS_MS = 1000,
	PROGRESS_INTERVAL_MS = 200,
};

static uint64_t next_progress_ms;
static bool progress_is_shown;

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void cli_clear_progress(void)
{
	if (progress_is_shown)
		fputs("\r\033[K", stderr);
	progress_is_shown = false;
}

static void show_progress(void *context, const char *what, uint64_t done, uint64_t total)
{
	(void)context;
	if (now_ms() < next_progress_ms)
		return;
	next_progress_ms = now_ms() + PROGRESS_INTERVAL_MS;
	/* Ending at the left margin lets whatever is printed next cover it. */
	if (total)
		fprintf(stderr, "\r%s: %.50s: %.0f%%\033[K\r", program_invocation_short_name, what,
			100.0 * (double)done / (double)total);
	else
		fprintf(stderr, "\r%s: %.50s: %" PRIu64 " MiB\033[K\r",
			program_invocation_short_name, what, done >> 20);
	progress_is_shown = true;
}

void cli_print(const char *message)
{
	cli_clear_progress();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

static void say(void *context, enum pd_level level, const char *message)
{
	const struct cli *cli = context;

	if (level == PD_LOSS || (!cli->quiet && (level == PD_WARNING || cli->verbose)))
		cli_print(message);
}

void pd_out_of_memory(void)
{
	cli_print("out of memory");
	_exit(CLI_FAILED);
}

/* What touching a mapped file gives once someone has truncated it. */
static void on_bus_error(int signal)
{
	static const char message[] = ": a file shrank or failed while it was being read\n";

	(void)signal;
	(void)!write(STDERR_FILENO, program_invocation_short_name,
		     strlen(program_invocation_short_name));
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(CLI_FAILED);
}

void cli_connect_messages(struct cli *cli)
{
	cli->diag.say = say;
	cli->diag.context = cli;
	if (!cli->quiet && isatty(STDERR_FILENO)) {
		cli->diag.progress = show_progress;
		next_progress_ms = now_ms() + FIRST_PROGRESS_MS;
	}
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error }, NULL);
}
