#include "record/copy_queue.h"

#include <pthread.h>

struct job {
	struct job *next;
	struct pd_store_key key;
	int fd;
	struct pd_text bytes; /* in place of a descriptor */
	char path[];
};

struct pd_copy_queue {
	char *root;
	struct pd_diag *diag;
	pthread_t thread;
	bool has_warned;

	pthread_mutex_t lock; /* over all below */
	pthread_cond_t has_news, has_run_dry;
	bool is_busy;
	struct job *first, **end;
	bool is_closing;
	size_t failure_count;
	char *first_failure;
};

/* NULL when the queue is closing and no job is left. */
static struct job *wait_for_job(struct pd_copy_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->is_busy = false;
	if (!queue->first)
		pthread_cond_signal(&queue->has_run_dry);
	while (!queue->first && !queue->is_closing)
		pthread_cond_wait(&queue->has_news, &queue->lock);
	struct job *job = queue->first;

	queue->is_busy = job;
	if (job && !(queue->first = job->next))
		queue->end = &queue->first;
	pthread_mutex_unlock(&queue->lock);
	return job;
}

static bool try_to_copy(const char *root, const struct job *job, struct pd_diag *attempt)
{
	if (job->bytes.length)
		return pd_store_add_bytes(root, &job->key, job->bytes, attempt);
	if (job->fd >= 0)
		return pd_store_add_fd(root, &job->key, job->fd, attempt);
	return pd_fail(attempt, "%.*s: gone or unreadable before it could be copied",
		       PD_TEXT_ARGS(job->key.path));
}

static void copy(struct pd_copy_queue *queue, const struct job *job)
{
	struct pd_diag attempt = { 0 };

	if (try_to_copy(queue->root, job, &attempt) ||
	    pd_store_has(queue->root, &job->key.id, job->key.member))
		return;
	pthread_mutex_lock(&queue->lock);
	if (!queue->failure_count++)
		queue->first_failure = pd_format("%s", attempt.failure);
	pthread_mutex_unlock(&queue->lock);
}

static void *work(void *queue)
{
	for (struct job *job; (job = wait_for_job(queue)); free(job)) {
		copy(queue, job);
		pd_close_at(&job->fd);
	}
	return NULL;
}

struct pd_copy_queue *pd_copy_queue_new(const char *buildid_dir, struct pd_diag *diag)
{
	struct pd_copy_queue *queue = PD_NEW(pd_copy_queue);

	*queue = (struct pd_copy_queue){ .root = pd_store_root(buildid_dir),
					 .diag = diag,
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .has_news = PTHREAD_COND_INITIALIZER,
					 .has_run_dry = PTHREAD_COND_INITIALIZER,
					 .end = &queue->first };
	int error = pthread_create(&queue->thread, NULL, work, queue);

	if (!error)
		return queue;
	pd_say(diag, PD_WARNING,
	       "no files will be copied, as no thread can start (%s); raise ulimit -u",
	       strerror(error));
	free(queue->root);
	free(queue);
	return NULL;
}

void pd_copy_queue_free(struct pd_copy_queue *queue)
{
	if (!queue)
		return;
	pthread_mutex_lock(&queue->lock);
	queue->is_closing = true;
	pthread_cond_signal(&queue->has_news);
	pthread_mutex_unlock(&queue->lock);
	pthread_join(queue->thread, NULL);
	pd_copy_queue_report(queue);
	if (queue->failure_count > 1)
		pd_say(queue->diag, PD_WARNING, "%zu files were not copied in total",
		       queue->failure_count);
	free(queue->first_failure);
	free(queue->root);
	free(queue);
}

static void add(struct pd_copy_queue *queue, const struct pd_store_key *key, int fd,
		struct pd_text bytes)
{
	struct job *job = pd_alloc(1, sizeof(*job) + key->path.length);

	*job = (struct job){ .key = *key, .fd = fd, .bytes = bytes };
	job->key.path.bytes = memcpy(job->path, key->path.bytes, key->path.length);
	pthread_mutex_lock(&queue->lock);
	*queue->end = job;
	queue->end = &job->next;
	pthread_cond_signal(&queue->has_news);
	pthread_mutex_unlock(&queue->lock);
}

void pd_copy_queue_add_fd(struct pd_copy_queue *queue, const struct pd_store_key *key, int fd)
{
	add(queue, key, fd, PD_TEXT(""));
}

void pd_copy_queue_add_bytes(struct pd_copy_queue *queue, const struct pd_store_key *key,
			     struct pd_text bytes)
{
	add(queue, key, -1, bytes);
}

void pd_copy_queue_wait(struct pd_copy_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	while (queue->first || queue->is_busy)
		pthread_cond_wait(&queue->has_run_dry, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
}

void pd_copy_queue_report(struct pd_copy_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	const char *failure = queue->first_failure;

	pthread_mutex_unlock(&queue->lock);
	if (!failure || queue->has_warned)
		return;
	queue->has_warned = true;
	pd_say(queue->diag, PD_WARNING,
	       "%s; without a copy, the symbols of a file are lost once it changes (see "
	       "--buildid-dir and -N)",
	       failure);
}
