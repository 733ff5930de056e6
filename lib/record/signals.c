#include "record/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

bool pd_signals_catch(struct pd_signals *signals, struct pd_diag *diag)
{
	/* Without SIGXFSZ, a write past ulimit -f fails as one to a full disk does. */
	static const int caught[] = { SIGINT, SIGTERM, SIGUSR2, SIGCHLD, SIGXFSZ };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < PD_COUNT(caught); i++)
		sigaddset(&set, caught[i]);
	if (!is_ignored(SIGHUP)) /* as under nohup */
		sigaddset(&set, SIGHUP);
	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, &signals->earlier_mask);
	return signals->fd >= 0 || pd_fail_errno(diag, "cannot catch signals");
}

static unsigned request_of(const struct signalfd_siginfo *signal)
{
	switch (signal->ssi_signo) {
	case SIGINT:
		if (signal->ssi_code == SI_KERNEL) /* the terminal tells the whole job */
			return PD_REQUEST_STOP;
		return PD_REQUEST_STOP | PD_REQUEST_TERMINATE;
	case SIGTERM:
	case SIGHUP:
		return PD_REQUEST_STOP | PD_REQUEST_TERMINATE;
	case SIGUSR2:
		return PD_REQUEST_ROTATE;
	default:
		return 0;
	}
}

unsigned pd_signals_take(const struct pd_signals *signals)
{
	struct signalfd_siginfo signal;
	unsigned requests = 0;

	while (read(signals->fd, &signal, sizeof(signal)) == sizeof(signal))
		requests |= request_of(&signal);
	return requests;
}

bool pd_signals_stop_is_pending(void)
{
	sigset_t set;

	return !sigpending(&set) && (sigismember(&set, SIGINT) || sigismember(&set, SIGTERM) ||
				     sigismember(&set, SIGHUP));
}

void pd_signals_release(struct pd_signals *signals)
{
	sigset_t set;

	pd_close_at(&signals->fd);
	sigemptyset(&set);
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}
