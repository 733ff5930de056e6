#include "record/recorder.h"

#include "base/clock.h"
#include "record/attrs.h"
#include "record/command.h"
#include "record/signals.h"
#include "record/transcriber.h"
#include "record/watchdog.h"

#include <poll.h>
#include <sys/resource.h>

#define MILLISECONDS UINT64_C(1000000)
#define NEVER UINT64_MAX
/* A reader of a pipe needs two checkpoints to pass a record on, and should within a second. */
#define CHECKPOINT_INTERVAL (200 * MILLISECONDS)
#define SWEEP_INTERVAL (3000 * MILLISECONDS)
/* After news of threads and maps, more of it waits this long, so that a busy shell costs little. */
#define TRACKING_PAUSE (5 * MILLISECONDS)

struct recorder {
	struct pd_recorder_options *options;
	struct pd_diag *diag;
	struct pd_signals signals;
	struct pd_command command;
	struct pd_destination destination;
	struct pd_watchdog watchdog;
	struct pd_counters counters;
	struct pd_transcriber transcriber;
	PD_VEC(struct pollfd) watched; /* the rings, in their order, then the signals */
	unsigned requests;
	bool has_cut_command_short; /* of its own accord, so that is no fault of the command's */

	/* On the monotonic clock: */
	uint64_t now, end_of_delay, end, next_rotation, next_checkpoint, next_sweep,
		last_tracking_news;
};

static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/*
 * Threads that were born while /proc was read may be asleep by now, and must be known in time to be
 * asked about. The second pass is for those that were born during the first.
 */
static bool meet_newborn(struct recorder *recorder)
{
	for (int pass = 0; recorder->options->off_cpu && pass < 2; pass++)
		if (!pd_transcriber_drain(&recorder->transcriber))
			return false;
	return true;
}

/* The command is forked first, and so inherits none of what follows. */
static bool prepare(struct recorder *recorder)
{
	struct pd_recorder_options *options = recorder->options;
	struct pd_diag *diag = recorder->diag;

	if (!pd_complete_attrs(options, diag) ||
	    !pd_destination_choose(&recorder->destination, options, diag) ||
	    !pd_signals_catch(&recorder->signals, diag) ||
	    (options->command &&
	     !pd_command_prepare(&recorder->command, options->command,
				 &recorder->signals.earlier_mask,
				 recorder->destination.is_standard_output, diag)))
		return false;
	if (!recorder->destination.path)
		pd_watchdog_start(&recorder->watchdog, &recorder->destination.output);
	raise_descriptor_limit();
	if (!pd_counters_open(&recorder->counters, options, recorder->command.pid, diag))
		return false;
	pd_say_what_was_granted(options, diag);
	PD_EACH (ring, recorder->counters.rings.all)
		PD_PUSH(recorder->watched, (struct pollfd){ ring->fd, POLLIN, 0 });
	PD_PUSH(recorder->watched, (struct pollfd){ recorder->signals.fd, POLLIN, 0 });
	return pd_transcriber_begin(&recorder->transcriber, &recorder->counters,
				    &recorder->destination, recorder->command.pid) &&
	       meet_newborn(recorder) && pd_counters_start(&recorder->counters) &&
	       pd_transcriber_start(&recorder->transcriber);
}

/* An interval of 0 never ends. */
static uint64_t after(uint64_t start, uint64_t interval)
{
	return interval && interval < NEVER - start ? start + interval : NEVER;
}

static bool start(struct recorder *recorder)
{
	if (recorder->options->command && !pd_command_start(&recorder->command, recorder->diag))
		return false;
	uint64_t now = recorder->now = pd_clock_now(CLOCK_MONOTONIC);

	recorder->end_of_delay = after(now, recorder->options->delay);
	recorder->end = after(recorder->options->delay ? recorder->end_of_delay : now,
			      recorder->options->duration);
	recorder->next_rotation = after(now, recorder->options->rotation.nanoseconds);
	recorder->next_checkpoint = now + CHECKPOINT_INTERVAL;
	recorder->next_sweep = now + SWEEP_INTERVAL;
	return true;
}

static void wait_for_news(struct recorder *recorder)
{
	size_t tracking_count = recorder->counters.online.count;
	uint64_t now = pd_clock_now(CLOCK_MONOTONIC);
	uint64_t until = PD_MIN(PD_MIN(recorder->end, recorder->end_of_delay),
				PD_MIN(recorder->next_rotation, recorder->next_checkpoint));
	uint64_t quiet_for = now - recorder->last_tracking_news;
	bool is_pausing = quiet_for < TRACKING_PAUSE &&
			  !recorder->counters.rings.tracking_is_busy &&
			  !recorder->options->keeps_arguments;
	size_t first = is_pausing ? tracking_count : 0;

	/*
	 * Looks come at doubling intervals after a new map, so that a brief program is copied too.
	 */
	until = PD_MIN(until, now + PD_MAX(quiet_for, TRACKING_PAUSE));
	struct timespec timeout = { .tv_nsec = until > now ? (long)(until - now) : 0 };

	ppoll(recorder->watched.items + first, recorder->watched.count - first, &timeout, NULL);
	recorder->now = pd_clock_now(CLOCK_MONOTONIC);
	for (size_t i = first; i < tracking_count; i++)
		if (recorder->watched.items[i].revents)
			recorder->last_tracking_news = recorder->now;
}

static bool has_reached_max_size(const struct recorder *recorder)
{
	uint64_t most = recorder->options->max_size;

	if (!most ||
	    recorder->destination.bytes + pd_slice_size(&recorder->transcriber.slice) < most)
		return false;
	pd_say(recorder->diag, PD_WARNING, "stopping, as --max-size is reached");
	return true;
}

static bool should_stop(struct recorder *recorder)
{
	if (recorder->watched.items[recorder->watched.count - 1].revents) {
		recorder->requests |= pd_signals_take(&recorder->signals);
		recorder->watchdog.is_stopping = recorder->requests & PD_REQUEST_STOP;
		if (recorder->watchdog.is_stopping ||
		    (recorder->options->command && !pd_command_is_running(&recorder->command)))
			return true;
	}
	recorder->has_cut_command_short =
		recorder->now >= recorder->end || has_reached_max_size(recorder) ||
		(recorder->now >= recorder->next_checkpoint && pd_attaches(recorder->options) &&
		 pd_counters_have_ended(&recorder->counters));
	return recorder->has_cut_command_short;
}

static bool should_rotate(struct recorder *recorder)
{
	const struct pd_rotation *rotation = &recorder->options->rotation;
	bool is_asked = recorder->requests & PD_REQUEST_ROTATE && pd_rotates(rotation);
	bool is_due = recorder->now >= recorder->next_rotation;

	recorder->requests &= ~PD_REQUEST_ROTATE;
	if (is_due) /* on the first beat that is still to come, so that slices do not drift */
		recorder->next_rotation =
			after(recorder->now - (recorder->now - recorder->next_rotation) %
						      rotation->nanoseconds,
			      rotation->nanoseconds);
	return is_asked || is_due;
}

static bool take_turn(struct recorder *recorder)
{
	struct pd_transcriber *transcriber = &recorder->transcriber;
	bool is_checkpoint = recorder->now >= recorder->next_checkpoint;
	bool notes_watch = is_checkpoint && recorder->options->off_cpu;
	uint64_t watched_until = notes_watch ? pd_clock_now(recorder->options->clock) : 0;

	if (!pd_transcriber_drain(transcriber))
		return false;
	if (notes_watch)
		pd_slice_note_watch(&transcriber->slice, watched_until);
	if (recorder->now >= recorder->end_of_delay) {
		recorder->end_of_delay = NEVER;
		pd_transcriber_unmute(transcriber);
	}
	if (is_checkpoint) {
		recorder->next_checkpoint = recorder->now + CHECKPOINT_INTERVAL;
		pd_transcriber_tidy(transcriber);
	}
	if (recorder->now >= recorder->next_sweep) {
		recorder->next_sweep = recorder->now + SWEEP_INTERVAL;
		pd_live_tasks_sweep(&transcriber->tasks);
	}
	if (should_rotate(recorder))
		return pd_transcriber_rotate(transcriber);
	return is_checkpoint ? pd_slice_checkpoint(&transcriber->slice)
			     : pd_slice_end_pass(&transcriber->slice);
}

static bool record(struct recorder *recorder)
{
	for (wait_for_news(recorder); !should_stop(recorder); wait_for_news(recorder))
		if (!take_turn(recorder))
			return false;
	pd_counters_stop(&recorder->counters);
	return pd_transcriber_end(&recorder->transcriber);
}

/* The write's own failure would only tell of a bad descriptor. */
static void dismiss_watchdog(struct recorder *recorder)
{
	pd_watchdog_release(&recorder->watchdog);
	if (!recorder->watchdog.has_bitten)
		return;
	recorder->diag->failed = false;
	pd_fail(recorder->diag,
		"%s: cannot finish: nothing was read from it for %d seconds after the signal",
		recorder->destination.name, PD_WATCHDOG_SECONDS);
}

static void ask_command_to_end(struct recorder *recorder)
{
	pd_command_cancel(&recorder->command);
	recorder->has_cut_command_short &= pd_command_is_running(&recorder->command);
	if (recorder->has_cut_command_short || recorder->requests & PD_REQUEST_TERMINATE ||
	    recorder->diag->failed)
		pd_command_terminate(&recorder->command);
}

static void wait_for_command(struct recorder *recorder)
{
	while (pd_command_is_running(&recorder->command)) {
		poll(&(struct pollfd){ recorder->signals.fd, POLLIN, 0 }, 1, -1);
		if (pd_signals_take(&recorder->signals) & PD_REQUEST_STOP)
			pd_command_terminate(&recorder->command);
	}
	if (recorder->has_cut_command_short &&
	    recorder->command.status == PD_STATUS_SIGNALLED + SIGTERM)
		recorder->command.status = 0;
}

int pd_recorder_run(struct pd_recorder_options *options, struct pd_diag *diag)
{
	struct recorder recorder = { .options = options, .diag = diag, .signals.fd = -1 };
	bool is_prepared = prepare(&recorder), has_started = is_prepared && start(&recorder);

	if (!has_started)
		pd_destination_withdraw(&recorder.destination);
	else if (record(&recorder))
		pd_say_totals(&recorder.transcriber, diag);
	else if (recorder.destination.path)
		pd_say(diag, PD_WARNING, "stopping early; what was written so far can be read");
	dismiss_watchdog(&recorder);
	ask_command_to_end(&recorder);
	pd_counters_release(&recorder.counters);
	pd_transcriber_release(&recorder.transcriber);
	pd_destination_release(&recorder.destination);
	free(recorder.watched.items);
	wait_for_command(&recorder);
	pd_signals_release(&recorder.signals);
	bool could_not_run = is_prepared && !has_started;

	return diag->failed && !could_not_run ? PD_STATUS_RECORDER_FAILED : recorder.command.status;
}

bool pd_recorder_rehearse(struct pd_recorder_options *options, struct pd_diag *diag)
{
	if (!pd_complete_attrs(options, diag))
		return false;
	PD_EACH (event, options->events.all)
		pd_describe_attr(event, diag);
	return true;
}
