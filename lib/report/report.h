/*
 * report: one hist, ranked and written in the view's format.
 */
#pragma once

#include "report/view.h"

bool pd_write_report(const struct pd_hist *hist, const struct pd_view *view,
		     struct pd_output *output);
