/*
 * identity: reads the build-id of an ELF file, kernel or module. Length 0 means none was found.
 *
 * Linking this file in initialises libelf before main, so no thread ever has to.
 */
#pragma once

#include "base/build_id.h"

#include <libelf.h>

/* NULL if `fd` holds no ELF file. The caller ends the handle, and then closes `fd`. */
Elf *pd_elf_begin(int fd, Elf_Cmd how);
void pd_elf_end_at(Elf **elf);
#define PD_AUTO_ELF __attribute__((cleanup(pd_elf_end_at)))

struct pd_build_id pd_build_id_of_elf(Elf *elf); /* `elf` may be NULL */
struct pd_build_id pd_build_id_of_fd(int fd);
struct pd_build_id pd_build_id_of_running_kernel(void);
/* `name` is as in /proc/modules. */
struct pd_build_id pd_build_id_of_running_module(struct pd_text name);
