/*
 * messages: all that a command says on standard error, progress included.
 */
#pragma once

#include "common/cli.h"

/* Points the cli's diag at standard error. */
void cli_connect_messages(struct cli *cli);
/* One line, after the command's name. */
void cli_print(const char *message);
/* Takes the progress line, if there is one, off the terminal. */
void cli_clear_progress(void);
