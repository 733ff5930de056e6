/*
 * output: buffered writing to standard output, or to a file that appears only when it is complete.
 *
 * Append to `buf`, call pd_output_drain after each record and pd_output_finish at the end. An
 * output freed without finishing leaves no file behind and an earlier file untouched.
 */
#pragma once

#include "base/buf.h"
#include "base/diag.h"
#include "base/pipe_pages.h"

#include <sys/types.h>

enum {
	PD_OUTPUT_BLOCK = 128 << 10
};

struct pd_output {
	struct pd_buf buf;
	size_t block;     /* so much is worth sending */
	const char *name; /* for messages */
	int fd;
	uint64_t flushed; /* bytes written so far */
	bool can_seek;
	bool is_terminal;
	bool is_pipe;
	bool may_give_pages; /* set it unless a wait for a huge page could do harm */
	struct pd_pipe_pages pages;
	char *destination, *temporary;
	struct pd_diag *diag;
};

/*
 * The inherited descriptor that a path such as /dev/stdout refers to, or -1. It is written to
 * directly, since the shell may have opened it for appending.
 */
int pd_descriptor_named(const char *path);
/* Follows symbolic links to the file that should be replaced or created. Free the result. */
char *pd_follow_links(const char *name);

/* NULL or "-" is standard output. `path` is borrowed. `mode` is masked by the umask. */
bool pd_output_open(struct pd_output **opened, const char *path, mode_t mode, struct pd_diag *diag);
bool pd_output_flush(struct pd_output *output);
/* As appending and draining, but a long text is not copied. */
bool pd_output_write(struct pd_output *output, struct pd_text text);
/* Overwrites bytes already appended. Only if `can_seek`. */
bool pd_output_patch(struct pd_output *output, uint64_t offset, const void *bytes, size_t size);
bool pd_output_finish(struct pd_output *output);
void pd_output_free(struct pd_output *output);
PD_DEFINE_AUTO(pd_output)

static inline bool pd_output_drain(struct pd_output *output)
{
	return output->buf.length < output->block || pd_output_flush(output);
}
