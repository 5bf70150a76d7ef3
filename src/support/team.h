// The threads of one compilation. Between jobs only the calling thread, the lead, is running.
#pragma once

#include <stdatomic.h>

#include "support/arena.h"
#include "support/platform.h"

typedef struct Team Team;

// One thread's share. Its arenas fail through its `failure`.
typedef struct Member {
    Team *team;
    Failure failure;
    Pool pool;
    Arena scratch; // reset after each pass
    Arena bodies;  // of the functions that it reads; lasts until instructions are selected
    Arena kept;    // lasts as long as the result
    struct Member *next;
    Thread thread;
    bool has_failed; // in the last job
    bool holds_lock;
    double helper_seconds; // the CPU time of the threads that it has had
} Member;

typedef void Job(Member *member, void *context);

struct Team {
    Member *lead;
    uint32_t size; // so many members, listed from the lead on, may be used
    Mutex lock;
    atomic_bool has_failed; // in the present job
    Job *job;               // NULL between jobs
    void *context;
};

static inline Team team_of(Member *lead, uint32_t size) {
    return (Team){.lead = lead, .size = size, .lock = MUTEX_INITIALIZER};
}

// Runs the job on the lead and on as many others, up to `most` in all, as get a thread. Returns false if it failed
// on any of them.
bool team_run(Team *team, size_t most, Job *job, void *context);
// The same, for a job whose failure is the lead's. Running out of memory goes before other failures.
void team_run_or_fail(Team *team, size_t most, Job *job, void *context);
// Runs it on this member alone. Returns false if it failed, instead of taking the member's jump.
bool member_try(Member *member, Job *job, void *context);

// A clock of the calling member's CPU time. Between jobs it counts the helpers' too.
double member_cpu_seconds(const Member *member);

// A failure releases the lock. As it may have left things half done, it also fails whoever asks for the lock next.
void member_lock(Member *member);
void member_unlock(Member *member);
