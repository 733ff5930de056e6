/*
 * tar: writes a .tar.gz whose bytes depend only on the names and contents put in it.
 */
#pragma once

#include "base/output.h"
#include "base/task.h"

struct pd_tar;

/* `output` is borrowed; the caller finishes it after the tar. */
bool pd_tar_new(struct pd_tar **made, struct pd_output *output, struct pd_crew *crew);
void pd_tar_free(struct pd_tar *tar);
PD_DEFINE_AUTO(pd_tar)

bool pd_tar_add_bytes(struct pd_tar *tar, const char *name, mode_t mode, struct pd_text bytes);
/* All of a regular file, wherever its position is. */
bool pd_tar_add_fd(struct pd_tar *tar, const char *name, mode_t mode, int fd);
bool pd_tar_add_link(struct pd_tar *tar, const char *name, const char *target);
bool pd_tar_finish(struct pd_tar *tar);
