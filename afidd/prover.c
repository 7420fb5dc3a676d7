#include "prover.h"

#include "analysis/analysis.h"

static void clear(Prover *prover) {
    job_clear(&prover->job);
    store_update_free(prover->result);
    *prover =
        (Prover){.triple = prover->triple, .cache = prover->cache, .replays = prover->replays};
}

static void drop_cache(Prover *prover) {
    g_clear_pointer(&prover->cache, build_cache_free);
    g_clear_pointer(&prover->replays, replay_cache_free);
}

static void store_result(const Prover *prover) {
    Worker *worker = prover->job.worker;
    g_autoptr(GError) error = NULL;
    updates_apply(worker->life, prover->result, &error);
    worker->must_measure = true;
    if (error && !error_is(error, AFID_ERROR_GONE))
        worker_fail(worker, error);
    else
        worker_wake(worker, 0);
}

static void on_done(Job *job) {
    Prover *prover = (Prover *)job;
    Store *store = job->worker->store;
    bool is_spoiled = job_is_spoiled(job, prover->fault);
    if (!is_spoiled)
        store_result(prover);
    clear(prover);
    g_autoptr(GError) ignored = NULL;
    if (prover->cache && (is_spoiled || store_count_unproven(store, &ignored) == 0))
        drop_cache(prover);
}

static void run(Job *job) {
    Prover *prover = (Prover *)job;
    Effort effort = {job->cancel_fd, PROVE_BUDGET_S * NS_PER_S, NULL};
    g_autoptr(FaultJob) fault_job = fault_job_new(job->worker->home, job->worker->home_path,
                                                  prover->fault, effort, &job->error);
    if (!fault_job)
        return;
    if (prover->cache)
        fault_job_use_caches(fault_job, prover->cache, prover->replays);
    const Triple *triple = &prover->triple;
    if (prover->task == PROVER_DECIDES)
        prover->result = prove_undecided(fault_job, triple->case_id, triple->fixed);
    else
        prover->result =
            (prover->task == PROVER_ISOLATES ? isolate_fix : prove_verify)(fault_job, triple);
    error_pass_storage(&job->error, fault_job_error(fault_job));
}

void prover_start(Prover *prover, Worker *worker, GError **error) {
    g_autoptr(Fault) fault = prover->is_running ? NULL : store_unproven_fault(worker->store, error);
    const Triple *triple = fault ? states_unproven_triple(worker->store, fault, error) : NULL;
    g_autoptr(Proof) proof = triple ? store_proof(worker->store, triple, error) : NULL;
    if (!triple || *error)
        return;
    if (triple->fixed != prover->triple.fixed)
        drop_cache(prover);
    if (!prover->cache && store_count_unproven(worker->store, error) > 1) {
        prover->cache = build_cache_new(worker->home_path);
        prover->replays = replay_cache_new();
    }
    *prover = (Prover){.is_running = true,
                       .fault = fault->id,
                       .triple = *triple,
                       .cache = prover->cache,
                       .replays = prover->replays,
                       .task = proof && !proof_awaits_evidence(proof) ? PROVER_ISOLATES
                                                                      : PROVER_VERIFIES};
    job_start(&prover->job, worker, run, on_done);
}

void prover_start_deciding(Prover *prover, Worker *worker, GError **error) {
    g_autoptr(Verdict) pass =
        prover->is_running ? NULL : store_undecided_verdict(worker->store, error);
    g_autoptr(Fault) fault = pass ? store_fault_of_case(worker->store, pass->case_id, error) : NULL;
    if (!fault)
        return;
    *prover = (Prover){.is_running = true,
                       .fault = fault->id,
                       .task = PROVER_DECIDES,
                       .triple = {.case_id = pass->case_id, .fixed = pass->build}};
    job_start(&prover->job, worker, run, on_done);
}

void prover_stop(Prover *prover) {
    if (prover->is_running) {
        job_cancel(&prover->job);
        clear(prover);
    }
    drop_cache(prover);
}
