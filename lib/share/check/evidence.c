/* Puts a bundle's fix, or a candidate for it, to the rules of faults/evidence. */
#include "share/check/checker_parts.h"

#include "faults/evidence/evidence.h"

char *checker_judge_tree(const BundleChecker *checker, Runner *runner, Tree *tree, Tree *fix,
                         GError **error) {
    g_autoptr(Case) local = checker_local_case(checker, checker_first_case(checker));
    FixCheck check = checker_fix_check(checker);
    CheckedCase checked = checker_checked_case(checker, local);
    g_autoptr(Runner) buggy = checker->sides[SIDE_BUGGY] ? runner_ref(checker->sides[SIDE_BUGGY])
                                                         : checker_new_runner(checker);
    /* If the case runs only its own tests, a guard has the others. */
    g_autoptr(Evidence) evidence = evidence_new(
        &(EvidenceSetup){.check = &check,
                         .checked = &checked,
                         .buggy = checker->trees[SIDE_BUGGY],
                         .buggy_runner = buggy,
                         .duration = checker->fixed_duration,
                         .suite = local->framework && !local->runs_only_its_tests ? local : NULL});
    g_autoptr(Judgement) judgement = evidence_judge(evidence, runner, tree, NULL, error);
    if (!judgement)
        return NULL;
    /* The rules are known not to fit a fault whose fix a person had to confirm. */
    if (judgement->kind != JUDGED_FIX && !checker->bundle->manifest->accepted)
        return g_steal_pointer(&judgement->text);
    g_autoptr(Runner) for_fix = fix ? checker_new_runner(checker) : NULL;
    return fix ? evidence_compare_with_fix(evidence, for_fix, fix, error) : NULL;
}
