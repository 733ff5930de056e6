#include "record/watchdog.h"

#include "record/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static bool is_stalled(struct pd_watchdog *watchdog, const struct pd_output *output)
{
	bool has_moved = output->flushed != watchdog->last_flushed;

	watchdog->last_flushed = output->flushed;
	return !has_moved && !poll(&(struct pollfd){ output->fd, POLLOUT, 0 }, 1, 0);
}

/* The interrupted write starts again, and fails on what is now under its descriptor. */
static void bite(struct pd_watchdog *watchdog, int fd)
{
	int unwritable = open("/", O_RDONLY | O_CLOEXEC);

	if (unwritable < 0)
		return;
	watchdog->has_bitten = dup2(unwritable, fd) >= 0;
	close(unwritable);
}

static void on_tick(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	if (info->si_code != SI_TIMER)
		return;
	struct pd_watchdog *watchdog = info->si_value.sival_ptr;
	const struct pd_output *output = *watchdog->output;
	int saved_errno = errno;

	if (!output || !(watchdog->is_stopping || pd_signals_stop_is_pending()) ||
	    !is_stalled(watchdog, output))
		watchdog->idle_seconds = 0;
	else if (++watchdog->idle_seconds >= PD_WATCHDOG_SECONDS)
		bite(watchdog, output->fd);
	errno = saved_errno;
}

void pd_watchdog_start(struct pd_watchdog *watchdog, struct pd_output *const *output)
{
	struct sigaction action = { .sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigevent tick = { .sigev_notify = SIGEV_THREAD_ID,
				 .sigev_signo = SIGRTMIN,
				 .sigev_value.sival_ptr = watchdog };
	struct itimerspec each_second = { .it_interval.tv_sec = 1, .it_value.tv_sec = 1 };

	tick._sigev_un._tid = gettid();
	if (sigaction(SIGRTMIN, &action, NULL) ||
	    timer_create(CLOCK_MONOTONIC, &tick, &watchdog->timer))
		return;
	watchdog->output = output;
	timer_settime(watchdog->timer, 0, &each_second, NULL);
}

void pd_watchdog_release(struct pd_watchdog *watchdog)
{
	if (watchdog->output)
		timer_delete(watchdog->timer);
	watchdog->output = NULL;
}
