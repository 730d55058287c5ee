//! Judges claims a recording at a time, and reports them in their own order.

use std::collections::HashMap;

use anyhow::ensure;

use super::Claim;
use crate::parallel::map_in_order;
use crate::progress::warn;
use crate::report::Report;
use crate::verifier::{Fault, Questions, VerifierArgs, failed};

pub(super) fn judge(
    claims: &[Claim],
    is_one_file: bool,
    args: &VerifierArgs,
    report: &mut Report<'_>,
) -> anyhow::Result<()> {
    let groups = by_recording(claims);
    let verifier = args.open(groups.len())?;
    let bar = &verifier.progress;

    let judge_group = |group: Vec<usize>| {
        let first = &claims[group[0]];
        let questions = Questions {
            language: first.language.clone(),
            hypotheses: group.iter().map(|&index| claims[index].hypothesis.clone()).collect(),
            channels_are_sides: first.origin.side.is_some(),
            ..Questions::default()
        };
        (group, verifier.judge(&first.origin.audio, questions, |_, _| Ok(())))
    };

    let (mut waiting, mut due) = (HashMap::new(), 0);
    let mut report_ready = |verdicts: Vec<_>| {
        waiting.extend(verdicts);
        while let Some(claim) = claims.get(due)
            && let Some(verdict) = claim
                .fault
                .clone()
                .map(|fault| failed(&claim.hypothesis, fault))
                .or_else(|| waiting.remove(&due))
        {
            report.write(&claim.origin, &claim.hypothesis, &verdict)?;
            due += 1;
        }
        anyhow::Ok(())
    };
    map_in_order(groups, verifier.threads, judge_group, |(group, answers)| {
        let answers = answers?;
        if let Some(Fault::Unusable(fault) | Fault::Damaged(fault)) = answers.fault {
            ensure!(!is_one_file || answers.verdicts.iter().any(|verdict| verdict.outcome.is_ok()), fault);
            bar.suspend(|| warn(fault));
        }
        bar.suspend(|| report_ready(group.into_iter().zip(answers.verdicts).collect()))
    })?;
    bar.finish_and_clear();
    report_ready(Vec::new())
}

/// The places of the claims that share a recording and a language, so that it is decoded and encoded once.
fn by_recording(claims: &[Claim]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, claim) in claims.iter().enumerate().filter(|(_, claim)| claim.fault.is_none()) {
        groups.entry((&claim.origin.audio, &claim.language)).or_default().push(index);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();
    groups
}
