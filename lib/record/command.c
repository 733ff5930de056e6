#include "record/command.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_when_told(int channel, char **words, const sigset_t *mask,
				    bool output_to_stderr)
{
	char go;

	if (read(channel, &go, 1) != 1)
		_exit(PD_STATUS_RECORDER_FAILED);
	if (output_to_stderr && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		close(STDOUT_FILENO);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(words[0], words);
	int error = errno;

	send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? PD_STATUS_NOT_FOUND : PD_STATUS_CANNOT_RUN);
}

bool pd_command_prepare(struct pd_command *command, char **words, const sigset_t *mask,
			bool output_to_stderr, struct pd_diag *diag)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return pd_fail_errno(diag, "%s: cannot start", words[0]);
	pid_t pid = fork();

	if (!pid) {
		close(ends[0]);
		run_when_told(ends[1], words, mask, output_to_stderr);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return pd_fail_errno(diag, "%s: cannot start", words[0]);
	}
	/* If whoever started us ignored it, the status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	*command = (struct pd_command){ .pid = pid, .name = words[0], .channel = ends[0] };
	return true;
}

static void reap(struct pd_command *command, int options)
{
	int status;

	if (!command->pid || TEMP_FAILURE_RETRY(waitpid(command->pid, &status, options)) <= 0)
		return;
	command->pid = 0;
	command->status =
		WIFSIGNALED(status) ? PD_STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static void close_channel(struct pd_command *command)
{
	close(command->channel);
	command->channel = -1;
}

bool pd_command_start(struct pd_command *command, struct pd_diag *diag)
{
	int error;

	send(command->channel, "", 1, MSG_NOSIGNAL);
	bool has_failed = read(command->channel, &error, sizeof(error)) == sizeof(error);

	close_channel(command);
	if (!has_failed)
		return true;
	reap(command, 0);
	if (error == ENOENT && strchr(command->name, '/') && !access(command->name, F_OK))
		return pd_fail(diag, "%s: cannot run: its interpreter or loader is missing",
			       command->name);
	return pd_fail(diag, "%s: cannot run: %s", command->name, strerror(error));
}

void pd_command_cancel(struct pd_command *command)
{
	if (!command->pid || command->channel < 0)
		return;
	close_channel(command);
	reap(command, 0);
}

bool pd_command_is_running(struct pd_command *command)
{
	reap(command, WNOHANG);
	return command->pid;
}

void pd_command_terminate(const struct pd_command *command)
{
	if (command->pid)
		kill(command->pid, SIGTERM);
}
