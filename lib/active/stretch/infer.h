/* The stage that lets answers stand for the stretches that are like them. */
#pragma once

#include "frame/sink.h"
#include "label/labels.h"

/* Reads stretches, and writes a labels file for some that have no answer. Once three or more with
 * one verdict of the checks have answers, and those all agree, the others of that verdict that look
 * like one of them get the same label. So the questions go where the checks do not settle it. */
struct sink *inferrer_new(struct labels *answers, const char *predictions, struct sink *next);
