/*
 * copy_queue: a thread that copies files into the build-id directory, so that sampling never waits.
 *
 * A failed copy is only a warning, which is given on the caller's thread.
 */
#pragma once

#include "store/store.h"

/* `buildid_dir` is the option, and may be NULL. */
struct pd_copy_queue *pd_copy_queue_new(const char *buildid_dir, struct pd_diag *diag);
/* Waits for the copies that are left. `queue` may be NULL. */
void pd_copy_queue_free(struct pd_copy_queue *queue);

/*
 * Takes ownership of `fd`. A negative one means that the file could not be opened. The key is
 * copied.
 */
void pd_copy_queue_add_fd(struct pd_copy_queue *queue, const struct pd_store_key *key, int fd);
/* The bytes are borrowed until the queue is freed. */
void pd_copy_queue_add_bytes(struct pd_copy_queue *queue, const struct pd_store_key *key,
			     struct pd_text bytes);
/* Waits until no copy is left. */
void pd_copy_queue_wait(struct pd_copy_queue *queue);
/* Warns of the first failure, if there was one and it has not been reported yet. */
void pd_copy_queue_report(struct pd_copy_queue *queue);
