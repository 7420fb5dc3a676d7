/* This folder is the common part of two libraries: shims/preload, which records a wrapped command,
 * and shims/playback, which takes its place in a replay. Each of them defines what is below. */
#pragma once

/* The process has joined the event log. */
void library_start(void);
