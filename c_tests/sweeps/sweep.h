/* Sweeps: a job is run in every size of buffer, from none to enough, and on budgets of work. */
#ifndef SWEEP_H
#define SWEEP_H

#include <stdio.h>

#include "../test.h"

/* One run of a job. */
typedef struct {
    tepui_context *context;
    /* The budget that `limit_work` sets, and the most work of a call since then. */
    uint64_t budget, work;
    bool is_limited;
    /* The answers so far. */
    unsigned char *kept;
    size_t length;
} trial;

/* It returns the first status that is not TEPUI_OK, and gives every answer to `keep`. */
typedef tepui_status job(trial *t, const void *input);

/* Each run must keep what a run on the heap does. It may stop early, but only for lack of memory or work, and must then
 * do the same again after a reset. */
void sweep(const char *name, job *run, const void *input);

/* The calls before this one only set the scene, and get all the work that they need. */
void limit_work(trial *t);
tepui_status after_call(trial *t, tepui_status status);
void keep(trial *t, const void *bytes, size_t length);
bool is_shortage(tepui_status status);

#define KEEP(variable) keep(t, &(variable), sizeof(variable))
#define TRY(call)                                     \
    do {                                              \
        tepui_status stop = after_call(t, (call));    \
        if (stop != TEPUI_OK)                         \
            return stop;                              \
    } while (0)

/* A module that lies on the heap. A copy takes less memory than reading does, so more of what follows can fail. */
typedef struct {
    tepui_context *context;
    tepui_module module;
} original;

tepui_status copy(trial *t, const original *from, tepui_module *module);
/* It takes no memory from the trial's context. */
tepui_status keep_module(trial *t, tepui_module module);
/* The caller frees it. A zero follows. */
char *file_contents(const char *path, size_t *length);
original load(const char *path);

void sweep_modules(void);
void sweep_pass(const char *pass);
void sweep_analyses(void);
void sweep_builder(void);

#endif
