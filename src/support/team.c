#include "support/team.h"

static bool catch_failure(Member *member, Job *job, void *context) {
    if (setjmp(member->failure.jump)) return false;
    job(member, context);
    return true;
}

bool member_try(Member *member, Job *job, void *context) {
    jmp_buf outer;
    memcpy(outer, member->failure.jump, sizeof outer);
    bool succeeded = catch_failure(member, job, context);
    memcpy(member->failure.jump, outer, sizeof outer);
    return succeeded;
}

static void take_part(Member *member) {
    Team *team = member->team;
    member->has_failed = !member_try(member, team->job, team->context);
    if (member->has_failed) atomic_store(&team->has_failed, true);
    member_unlock(member);
}

static void help(void *argument) {
    Member *member = argument;
    take_part(member);
    member->helper_seconds += thread_cpu_seconds();
}

bool team_run(Team *team, size_t most, Job *job, void *context) {
    for (Member *member = team->lead; member; member = member->next) member->has_failed = false;
    team->job = job;
    team->context = context;
    Member *idle = team->lead->next;
    for (size_t count = 1; count < MIN(most, team->size) && thread_start(&idle->thread, help, idle); count++)
        idle = idle->next;
    take_part(team->lead);
    for (Member *helper = team->lead->next; helper != idle; helper = helper->next) thread_join(&helper->thread);
    team->job = NULL;
    return !atomic_exchange(&team->has_failed, false);
}

void team_run_or_fail(Team *team, size_t most, Job *job, void *context) {
    if (team_run(team, most, job, context)) return;
    const Failure *worst = NULL;
    for (const Member *member = team->lead; member; member = member->next)
        if (member->has_failed && (!worst || member->failure.kind == FAILURE_MEMORY)) worst = &member->failure;
    fail_like(&team->lead->failure, worst);
}

double member_cpu_seconds(const Member *member) {
    double seconds = thread_cpu_seconds();
    if (member->team->job) return seconds;
    for (const Member *helper = member->next; helper; helper = helper->next) seconds += helper->helper_seconds;
    return seconds;
}

void member_lock(Member *member) {
    if (!member->team->job) return;
    mutex_lock(&member->team->lock);
    member->holds_lock = true;
    if (atomic_load(&member->team->has_failed))
        fail(&member->failure, FAILURE_INTERNAL, LOC_NONE, "another thread has failed");
}

void member_unlock(Member *member) {
    if (!member->holds_lock) return;
    member->holds_lock = false;
    mutex_unlock(&member->team->lock);
}
