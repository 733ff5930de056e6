/*
 * info: the keys of #info lines that a later stage acts on.
 */
#pragma once

#define PD_INFO_HOSTNAME "hostname"
#define PD_INFO_INPUT "input" /* the input's file name, if there were several */
#define PD_INFO_OS_RELEASE "osrelease"
#define PD_INFO_ARCH "arch"
#define PD_INFO_CPUS "nrcpus"
#define PD_INFO_SWITCHES "switch_events" /* switches were recorded, though there may be none */
#define PD_INFO_WALL_CLOCK "wall_clock_offset" /* seconds to add to a time for Unix time */
#define PD_INFO_THROTTLED "throttled"          /* how often and how long, in words */
#define PD_INFO_INCOMPLETE "incomplete"        /* what the recorder says is missing, in words */
#define PD_INFO_FILTERED "filtered_by_bpf"     /* samples that perf record --filter left out */
