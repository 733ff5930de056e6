#include "record/copier.h"

#include <pthread.h>

struct job {
	struct job *next;
	struct pd_store_key key;
	int fd;
	struct pd_text bytes; /* in place of a descriptor */
	char path[];
};

struct pd_copier {
	char *root;
	struct pd_diag *diag;
	pthread_t thread;
	bool has_warned;

	pthread_mutex_t lock; /* over all below */
	pthread_cond_t has_news;
	struct job *first, **end;
	bool is_closing;
	size_t failure_count;
	char *first_failure;
};

/* NULL when the copier is closing and no job is left. */
static struct job *wait_for_job(struct pd_copier *copier)
{
	pthread_mutex_lock(&copier->lock);
	while (!copier->first && !copier->is_closing)
		pthread_cond_wait(&copier->has_news, &copier->lock);
	struct job *job = copier->first;

	if (job && !(copier->first = job->next))
		copier->end = &copier->first;
	pthread_mutex_unlock(&copier->lock);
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

static void copy(struct pd_copier *copier, const struct job *job)
{
	struct pd_diag attempt = { 0 };

	if (try_to_copy(copier->root, job, &attempt) ||
	    pd_store_has(copier->root, &job->key.id, job->key.member))
		return;
	pthread_mutex_lock(&copier->lock);
	if (!copier->failure_count++)
		copier->first_failure = pd_format("%s", attempt.failure);
	pthread_mutex_unlock(&copier->lock);
}

static void *work(void *copier)
{
	for (struct job *job; (job = wait_for_job(copier)); free(job)) {
		copy(copier, job);
		pd_close_at(&job->fd);
	}
	return NULL;
}

struct pd_copier *pd_copier_new(const char *buildid_dir, struct pd_diag *diag)
{
	struct pd_copier *copier = PD_NEW(pd_copier);

	*copier = (struct pd_copier){ .root = pd_store_root(buildid_dir),
				      .diag = diag,
				      .lock = PTHREAD_MUTEX_INITIALIZER,
				      .has_news = PTHREAD_COND_INITIALIZER,
				      .end = &copier->first };
	int error = pthread_create(&copier->thread, NULL, work, copier);

	if (!error)
		return copier;
	pd_say(diag, PD_WARNING,
	       "no files will be copied, as no thread can start (%s); raise ulimit -u",
	       strerror(error));
	free(copier->root);
	free(copier);
	return NULL;
}

void pd_copier_free(struct pd_copier *copier)
{
	if (!copier)
		return;
	pthread_mutex_lock(&copier->lock);
	copier->is_closing = true;
	pthread_cond_signal(&copier->has_news);
	pthread_mutex_unlock(&copier->lock);
	pthread_join(copier->thread, NULL);
	pd_copier_report(copier);
	if (copier->failure_count > 1)
		pd_say(copier->diag, PD_WARNING, "%zu files in all were not copied",
		       copier->failure_count);
	free(copier->first_failure);
	free(copier->root);
	free(copier);
}

static void add(struct pd_copier *copier, const struct pd_store_key *key, int fd,
		struct pd_text bytes)
{
	struct job *job = pd_alloc(1, sizeof(*job) + key->path.length);

	*job = (struct job){ .key = *key, .fd = fd, .bytes = bytes };
	job->key.path.bytes = memcpy(job->path, key->path.bytes, key->path.length);
	pthread_mutex_lock(&copier->lock);
	*copier->end = job;
	copier->end = &job->next;
	pthread_cond_signal(&copier->has_news);
	pthread_mutex_unlock(&copier->lock);
}

void pd_copier_add_fd(struct pd_copier *copier, const struct pd_store_key *key, int fd)
{
	add(copier, key, fd, PD_TEXT(""));
}

void pd_copier_add_bytes(struct pd_copier *copier, const struct pd_store_key *key,
			 struct pd_text bytes)
{
	add(copier, key, -1, bytes);
}

void pd_copier_report(struct pd_copier *copier)
{
	pthread_mutex_lock(&copier->lock);
	const char *failure = copier->first_failure;

	pthread_mutex_unlock(&copier->lock);
	if (!failure || copier->has_warned)
		return;
	copier->has_warned = true;
	pd_say(copier->diag, PD_WARNING,
	       "%s; a file with no copy loses its names once it changes (see --buildid-dir and -N)",
	       failure);
}
